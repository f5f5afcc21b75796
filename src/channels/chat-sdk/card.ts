import type { AdapterPostableMessage, ButtonElement, CardChild } from 'chat'
import type { Card } from '../channel.ts'
import { fitted, type Layout } from '../toolkit/card-layout.ts'
import { clipped, sizeOf } from '../toolkit/split.ts'
import type { Profile } from './profiles/profile.ts'
import { inert } from './text.ts'

const TITLE_BYTES = 56
/** Stands in for the buttons of a settled card, where they cannot be taken away. */
const SPENT: ButtonElement = { type: 'button', id: 'spent', label: '—', disabled: true }

interface Drawn {
  postable: AdapterPostableMessage
  /** All of its words but the title. */
  body: string
  shortened: boolean
}

/** A card in Chat SDK's elements, or as a text if the adapter has no buttons or too few. */
export function drawCard(card: Card, profile: Profile, isRedraw = false): Drawn {
  const { syntax, labelChars } = profile
  const fits = card.buttons.length > 0 && card.buttons.length <= profile.buttons
  const isText = !fits && !(profile.keepsButtons && profile.buttons > 0)
  const title = syntax.escape(clipped(card.title, TITLE_BYTES))
  const roomBytes = (isText ? profile.textBytes : profile.cardBytes) - sizeOf(`${title}\n\n`)
  const {
    body,
    shortened,
    buttons: offered,
  } = fitted(card, roomBytes, (layout) => {
    const body = syntax.escape(bodyOf(layout)).trim()
    return sizeOf(body) <= roomBytes ? { ...layout, body } : undefined
  })
  if (isText) return { postable: syntax.postable(`${title}\n\n${body}`), body: `${title}\n\n${body}`, shortened }

  const buttons = (fits ? offered : []).map(
    ({ label, value }): ButtonElement => ({ type: 'button', id: value, label: labelOf(label, labelChars) }),
  )
  if (buttons.length === 0 && isRedraw && profile.keepsButtons) buttons.push(SPENT)
  const children: CardChild[] = [{ type: 'text', content: body }]
  if (buttons.length > 0) children.push({ type: 'actions', children: buttons })
  return { postable: { card: { type: 'card', title, children } }, body, shortened }
}

function labelOf(label: string, maxChars: number): string {
  const line = inert(label).replace(/\s+/g, ' ')
  return line.length <= maxChars ? line : `${line.slice(0, maxChars - 1).replace(/\p{Surrogate}$/u, '')}…`
}

function bodyOf({ text, options, details, notes }: Layout): string {
  const paragraphs = [
    text,
    // A button shows only the start of a long label.
    options.map(({ label, text }) => `${label} ${text}`).join('\n'),
    ...details.map(({ label, text }) => `${label}: ${text}`),
    ...notes,
  ]
  return paragraphs.filter(Boolean).join('\n\n')
}
