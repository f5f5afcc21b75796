import { containing, listOf } from '../words.ts'
import { AMENDMENT, LIMIT, NEW_VALUE, ORDER_ON_PLAN, POINTER } from './objections.ts'
import { type Plan, stemsOf } from './plan.ts'
import { isAside, isRequest, startsErrand, startsNewTask, withoutAside } from './requests.ts'
import { hasPlainSubject, subjectsOf, withSubjectsNamed } from './subjects.ts'

/** What one message is about: the plan, something else, or nothing that shows. */
export type Bearing = 'plan' | 'elsewhere' | 'unknown'

type Test = (sentence: string) => boolean

/** Anything shorter may be a new value: "bob", "for 3 people". */
const SHORTEST_BACKGROUND_WORDS = 4
const ABOUT_ONESELF = /^(?:i|im|ive|id|ill|we|my) \D+$/
const STATEMENT = containing('is, are, was, were, has, have, had, will, the, my, our')
/** It checks on the agent, or on something that the plan may rest on: "did the payment arrive?" */
const CHECK =
  /^(?:is|was|did|has|have) (?:the|our) (?!weather )|\b(?:are|were|will) you (?:use|using|going to|about to|sending) /

const WORDING = containing('write, draft, compose, translate, say, tell(?! (?:me|us) ), ask, put')

export function bearingOf(plan: Plan, sentences: readonly string[]): Bearing {
  const said = sentences.map((sentence) => withSubjectsNamed(withoutAside(sentence))).filter((words) => words !== '')
  const words = said.join('')
  if (ORDER_ON_PLAN.test(words) || !subjectsOf(listOf(words)).isDisjointFrom(plan.subjects)) return 'plan'
  const subjectAt = plan.isEveryday ? listOf(words).findIndex((word) => subjectsOf([word]).size > 0) : -1
  if (subjectAt >= 0) return bearingOfErrand(plan, said, subjectAt)
  if (POINTER.test(words) || AMENDMENT.test(words) || LIMIT.test(words) || sharesWord(plan, words)) return 'plan'
  const hasAside = sentences.some(isAside)
  if (plan.isText && !hasAside && WORDING.test(words)) return 'plan'
  const opens = hasAside ? isRequest : (sentence: string): boolean => opensSubject(plan, sentence)
  return bearingFrom(said, opens, (sentence) => ABOUT_ONESELF.test(sentence))
}

/** Two errands that are known to differ outweigh a shared date or town, and an "it" after the new one means that one. */
function bearingOfErrand(plan: Plan, said: readonly string[], subjectAt: number): Bearing {
  const words = said.join('')
  const lead = `${listOf(words)
    .slice(0, subjectAt + 1)
    .join(' ')} `
  if (POINTER.test(lead) || (LIMIT.test(words) && sharesWord(plan, words))) return 'plan'
  return bearingFrom(
    said,
    asksForSomething,
    (sentence) => ABOUT_ONESELF.test(sentence) || listOf(sentence).length >= SHORTEST_BACKGROUND_WORDS,
  )
}

/** One sentence must open another subject, and the others may only give its background. */
function bearingFrom(said: readonly string[], opens: Test, isBackground: Test): Bearing {
  const isElsewhere = said.some(opens) && said.every((sentence) => opens(sentence) || isBackground(sentence))
  return isElsewhere && !said.some((sentence) => CHECK.test(sentence)) ? 'elsewhere' : 'unknown'
}

function opensSubject(plan: Plan, sentence: string): boolean {
  if (hasPlainSubject(listOf(sentence)) && !givesNewValue(sentence)) return asksForSomething(sentence)
  if (plan.isEveryday && startsErrand(sentence)) return !NEW_VALUE.test(sentence)
  // Before a deletion, "how do I open the archive" is a worry.
  return startsNewTask(sentence) && !(plan.isDestructive && sentence.startsWith('how '))
}

const asksForSomething: Test = (sentence) => isRequest(sentence) || startsNewTask(sentence) || isQuery(sentence)

/** As one would type it into a search box: "weather in Lisbon". */
function isQuery(words: string): boolean {
  const list = listOf(words)
  return list.length > 2 && hasPlainSubject(list.slice(0, 3)) && !STATEMENT.test(words)
}

const sharesWord = (plan: Plan, words: string): boolean => stemsOf(listOf(words)).some((stem) => plan.stems.has(stem))

/** "Book the table for three" speaks of something that is already known. "Book a table for three" doesn't. */
const givesNewValue = (words: string): boolean => NEW_VALUE.test(words) && !/ (?:an?|some|any) /.test(words)
