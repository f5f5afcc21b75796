import { containing, listOf } from '../words.ts'
import { AMENDMENT, LIMIT, NEW_VALUE, ORDER_ON_PLAN, POINTER } from './objections.ts'
import { type Plan, stemsOf } from './plan.ts'
import { isAside, isRequest, startsErrand, startsNewTask, withoutAside } from './requests.ts'
import { hasPlainSubject, subjectsOf, withSubjectsNamed } from './subjects.ts'

/** What one message is about: the plan, something else, or nothing that shows. */
export type Bearing = 'plan' | 'elsewhere' | 'unknown'

/** Anything shorter may be a new value: "bob", "for 3 people". */
const SHORTEST_BACKGROUND_WORDS = 4
const ABOUT_THE_AGENT = containing('(?:are|were) you (?:using|going to|about to|sending|doing that), will you use')
const STATEMENT = containing('is, are, was, were, has, have, had, will, the, my, our')
const ABOUT_ONESELF = /^(?:i|im|ive|id|ill|we|my) \D+$/

export function bearingOf(plan: Plan, sentences: readonly string[]): Bearing {
  const said = sentences.map(withoutAside).filter((words) => words !== '')
  const words = said.join('')
  const list = listOf(withSubjectsNamed(words))
  if (!subjectsOf(list).isDisjointFrom(plan.subjects) || ORDER_ON_PLAN.test(words)) return 'plan'
  const subjectAt = list.findIndex((word) => (plan.isEveryday ? subjectsOf([word]).size > 0 : hasPlainSubject([word])))
  // Two subjects that are known to differ outweigh a shared date or town, and a later "it" means the new one.
  const differs = plan.isEveryday && subjectAt >= 0
  const lead = `${list.slice(0, subjectAt + 1).join(' ')} `
  if (differs ? POINTER.test(lead) : refersTo(plan, words)) return 'plan'
  if (LIMIT.test(words) && (!differs || sharesWord(plan, words))) return 'plan'

  const hasOwnSubject = differs || (subjectAt >= 0 && !givesNewValue(words))
  const opens = (sentence: string): boolean => {
    if (ABOUT_THE_AGENT.test(sentence)) return false
    if (hasOwnSubject && (differs || hasPlainSubject(listOf(withSubjectsNamed(sentence)))))
      return isRequest(sentence) || startsNewTask(sentence) || isQuery(sentence)
    if (sentences.some(isAside)) return isRequest(sentence)
    if (plan.isEveryday && startsErrand(sentence)) return !NEW_VALUE.test(sentence)
    // Before a deletion, "how do I open the old one" is a worry.
    return startsNewTask(sentence) && !(plan.isDestructive && sentence.startsWith('how '))
  }
  const isBackground = (sentence: string): boolean =>
    ABOUT_ONESELF.test(sentence) || (differs && listOf(sentence).length >= SHORTEST_BACKGROUND_WORDS)
  return said.some(opens) && said.every((sentence) => opens(sentence) || isBackground(sentence))
    ? 'elsewhere'
    : 'unknown'
}

/** As one would type it into a search box: "weather in Lisbon". */
function isQuery(words: string): boolean {
  const list = listOf(words)
  return list.length > 2 && hasPlainSubject(list.slice(0, 3)) && !STATEMENT.test(words)
}

const sharesWord = (plan: Plan, words: string): boolean => stemsOf(listOf(words)).some((stem) => plan.stems.has(stem))

const refersTo = (plan: Plan, words: string): boolean =>
  POINTER.test(words) || AMENDMENT.test(words) || sharesWord(plan, words)

/** "Book the table for three" speaks of something that is already known. "Book a table for three" doesn't. */
const givesNewValue = (words: string): boolean => NEW_VALUE.test(words) && !/ (?:an?|some|any) /.test(words)
