import { tag, type Word } from './tagger.ts'
import { PEOPLE, TIME_NOUNS, VAGUE_NOUNS } from './vocabulary.ts'

/** What a clause or a topic is about. */
export interface Subject {
  /** Its things, as base forms. The first is the main one. */
  terms: string[]
  verb?: string
}

const MOST_TERMS = 8
const SAME_THING: Record<string, string> = {
  mum: 'mom',
  mother: 'mom',
  father: 'dad',
  gp: 'doctor',
  pr: 'pull-request',
}

const NEVER_A_VERB = /^(?:interview|mum|present|running|spanish|french|german|italian|japanese|chinese|portuguese)$/

const isName = ({ text, lemma }: Word): boolean =>
  /^\p{L}[\p{L}\d-]+$/u.test(text) && !TIME_NOUNS.has(lemma) && !VAGUE_NOUNS.has(lemma) && !VAGUE_NOUNS.has(text)

/** The tagger takes many a noun for a verb or an adjective, which one after "the" or "my" that ends its phrase is not. */
function isThing(word: Word, index: number, words: readonly Word[]): boolean {
  if (word.pos === 'NOUN' || word.pos === 'PROPN') return isName(word)
  const followsArticle = /^(?:the|my|our|your|his|their|an?)$/.test(words[index - 1]?.text ?? '')
  const endsPhrase = !/^(?:NOUN|PROPN|ADJ|NUM)$/.test(words[index + 1]?.pos ?? '')
  const isMisread = (followsArticle && endsPhrase && word.pos === 'VERB') || NEVER_A_VERB.test(word.text)
  return isMisread && isName(word)
}

/** The things that the words name: the last noun of the first phrase, then the others, with people at the end. */
export function termsOf(words: readonly Word[]): string[] {
  const things = words.map((word, index) =>
    isThing(word, index, words) ? (Object.hasOwn(SAME_THING, word.lemma) && SAME_THING[word.lemma]) || word.lemma : '',
  )
  const isOwner = (index: number): boolean => words[index + 1]?.text === "'s"
  const head = things.find((thing, index) => thing && !PEOPLE.has(thing) && !things[index + 1] && !isOwner(index)) ?? ''
  const others = things.toSorted((a, b) => Number(PEOPLE.has(a)) - Number(PEOPLE.has(b)))
  return [...new Set([head, ...others])].filter(Boolean).slice(0, MOST_TERMS)
}

/** The subject of a title, such as "Renew the passport". Title case would make a name of every word. */
export function subjectOfText(title: string): Subject {
  const words = tag(title.slice(0, 200).toLowerCase())
  const verb = words.length > 1 && words[0]?.pos === 'VERB' ? words[0].lemma : undefined
  return { verb, terms: termsOf(verb ? words : [...tag('the'), ...words]) }
}

export const contentOf = (words: readonly Word[]): string[] =>
  words.filter(({ text, isStopWord }) => !isStopWord && /[\p{L}\p{N}]/u.test(text)).map(({ lemma }) => lemma)

/** How surely two subjects are one thing; 0 if they are not. */
export function likeness(a: Subject, b: Subject): number {
  const shared = a.terms.filter((term) => b.terms.includes(term))
  if (shared.length === 0) return 0
  const sameVerb = a.verb !== undefined && a.verb === b.verb
  const things = shared.filter((term) => !PEOPLE.has(term))
  const sharesMain = things.some((term) => term === a.terms[0] || term === b.terms[0])
  const onlyPeople = [a, b].filter(({ terms }) => terms.every((term) => PEOPLE.has(term))).length
  const isSame =
    sharesMain || shared.length > 1 || onlyPeople === 2 || (sameVerb && (things.length > 0 || onlyPeople > 0))
  return isSame ? shared.length + Number(sharesMain) + Number(sameVerb) : 0
}
