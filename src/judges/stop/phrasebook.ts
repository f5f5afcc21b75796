import { fold } from '../words.ts'
import { LANGUAGES, type Language } from './languages.ts'

export interface Phrase {
  kind: keyof Language
  /** The words after it. */
  rest: string
}

/** Thai, Hangul, kana and Chinese characters: a phrase may end anywhere. */
const UNSPACED = /[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]/
/** Where one spelling has two meanings, the later kind wins. */
const KINDS = ['filler', 'work', 'alone', 'wait', 'stop'] as const
const LONGEST_PHRASE = 24

let kinds: Map<string, keyof Language> | undefined

/** The longest phrase in another language than English that the words start with. */
export function leadingPhrase(words: string): Phrase | undefined {
  kinds ??= indexPhrases()
  const mayEndAnywhere = UNSPACED.test(words.charAt(0))
  for (let end = Math.min(words.length, LONGEST_PHRASE); end > 0; end--) {
    const kind = mayEndAnywhere || words[end] === ' ' ? kinds.get(words.slice(0, end)) : undefined
    if (kind) return { kind, rest: words.slice(end).trimStart() }
  }
  return undefined
}

function indexPhrases(): Map<string, keyof Language> {
  const index = new Map<string, keyof Language>()
  for (const kind of KINDS) {
    const phrases = Object.values(LANGUAGES).flatMap((language) => language[kind] ?? [])
    for (const phrase of fold(phrases.join(', ')).split(', '))
      index.set(phrase, kind).set(phrase.replace('-', ' '), kind)
  }
  return index
}
