import { createContext, type ReactNode, use, useSyncExternalStore } from 'react'
import type { Match } from 'turnwise/client'
import type { Spot } from '../app/route.ts'

const HIGHLIGHT = 'found'
const MOST_HIGHLIGHTS = 200
const KINDS = { message: 'message', reply: 'step', question: 'question', answer: 'question' } as const

/** Where a thread opens for a match. A title or a goal has no place in it. */
export function spotOf({ kind, id, turn }: Match): Spot | undefined {
  return kind === 'title' || kind === 'goal' || id === null ? undefined : { key: `${KINDS[kind]} ${id}`, turn }
}

/** The match that was last opened. Its words stay out of the address, which the browser's history keeps. */
let opened: Match | undefined
const listeners = new Set<() => void>()

export function setOpenedMatch(match: Match | undefined): void {
  // A new object, so that opening it again goes there again.
  opened = match && { ...match }
  for (const listener of listeners) listener()
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export const useOpenedMatch = (): Match | undefined => useSyncExternalStore(subscribe, () => opened)

/** The key of the item at which the thread was opened. */
export const FoundContext = createContext<string | undefined>(undefined)

/** Stands just before each item, and marks the one that was found. */
export function FoundMark({ itemKey }: { itemKey: string }): ReactNode {
  return use(FoundContext) === itemKey && <template className="found" />
}

export const foundIn = (thread: Element): Element | undefined =>
  thread.querySelector('template.found')?.nextElementSibling ?? undefined

/** Highlights a match's words in its item, where the browser can. Gives the first of them. */
export function highlight(element: Element, match: Match | undefined): Range | undefined {
  const words = new Set(match?.ranges.map(([start, end]) => match.text.slice(start, end)))
  const ranges: Range[] = []
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT)
  for (let node = texts.nextNode(); node && ranges.length < MOST_HIGHLIGHTS; node = texts.nextNode()) {
    const text = node.nodeValue ?? ''
    for (const word of words) {
      for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
        const range = new Range()
        range.setStart(node, at)
        range.setEnd(node, at + word.length)
        if (ranges.push(range) >= MOST_HIGHLIGHTS) break
      }
    }
  }
  CSS.highlights?.set(HIGHLIGHT, new Highlight(...ranges))
  return ranges[0]
}

export const clearHighlight = (): void => void CSS.highlights?.delete(HIGHLIGHT)
