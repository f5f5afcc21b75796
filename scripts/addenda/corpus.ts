import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { basename, extname, join } from 'node:path'
import { proseOf } from '../../src/addenda/language/prose.ts'
import { sentencesOf } from '../../src/addenda/language/tagger.ts'
import type { Conversation } from '../../src/addenda/replay.ts'

export interface Labelled {
  text: string
  /** A kind of open matter, `more`, `done` or `none`. */
  label: string
}

export interface Script extends Conversation {
  turns: (Conversation['turns'][number] & { parts: Labelled[] })[]
}

export const DATA = join(import.meta.dirname, 'data')

const EXCHANGE_MS = 90_000

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 8)

export const filesIn = (folder: string, extension: string): string[] =>
  readdirSync(folder)
    .filter((name) => extname(name) === extension)
    .sort()
    .map((name) => join(folder, name))

const linesOf = (path: string): string[] => readFileSync(path, 'utf8').split('\n').filter(Boolean)

function partsOf(marked: string): Labelled[] {
  return marked.split(/(\{\w+:\S+ [^}]*\})/).map((part) => {
    const [, label = 'none', text = part] = /^\{(\w+):\S+ (.*)\}$/.exec(part) ?? []
    return { text, label }
  })
}

/** `# TIME` starts a sitting, each other line is `message => reply`, and `{LABEL:matter Sentence.}` labels a sentence. */
export function readScript(path: string): Script {
  const turns: Script['turns'] = []
  let at = 0
  for (const line of linesOf(path)) {
    const startsSitting = line.startsWith('# ')
    at = startsSitting ? Date.parse(line.slice(2)) : at + EXCHANGE_MS
    for (const [index, marked] of startsSitting ? [] : line.split(' => ', 2).entries()) {
      const parts = partsOf(marked)
      turns.push({ at, role: index === 0 ? 'user' : 'assistant', text: parts.map(({ text }) => text).join(''), parts })
    }
  }
  return { id: basename(path, '.txt'), turns }
}

/** Each line is `LABEL sentence`. */
export const readSentences = (path: string): Labelled[] =>
  linesOf(path).map((line) => ({ label: line.slice(0, line.indexOf(' ')), text: line.slice(line.indexOf(' ') + 1) }))

/** The sentences of a conversation or of a list. */
function sentencesIn(path: string): Labelled[] {
  if (extname(path) === '.lst') return readSentences(path)
  const parts = readScript(path).turns.flatMap((turn) => turn.parts)
  return parts
    .flatMap((part) =>
      part.label === 'none'
        ? proseOf(part.text)
            .flatMap(sentencesOf)
            .map((text) => ({ ...part, text }))
        : part,
    )
    .filter(({ text }) => text !== '')
}

export const madeUpSentences = (): Labelled[] =>
  ['.txt', '.lst'].flatMap((extension) => filesIn(join(DATA, 'training'), extension)).flatMap(sentencesIn)
