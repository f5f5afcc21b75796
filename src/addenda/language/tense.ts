import { words as pattern } from './pattern.ts'
import { isPast, type Word } from './tagger.ts'
import { setOf } from './vocabulary.ts'

const NOT_PAST = pattern(
  'will|would|should|must|is|are|am|have|has|needs?|wants?|still|(?<!(?:was|were) )due|by|until|till|before',
  'next|tomorrow|in \\w+ (?:days?|weeks?|months?)',
)

/** "Her operation got moved to Friday" is told in the past, and is still to come. */
const ARRANGING_VERBS = setOf(`
  get move postpone push schedule reschedule book set plan invite confirm promise agree forget mean offer volunteer tell
  ask suppose sign start decide`)

/** Whether the words tell only of what has been, as "I applied on Friday" does. */
export function looksBack(words: readonly Word[]): boolean {
  if (NOT_PAST.test(words.map(({ text }) => text).join(' '))) return false
  const verbs = words.filter((word) => word.pos !== 'ADJ' && isPast(word))
  if (verbs.length === 0) return words.some(({ text }) => /^(?:was|were|had)$/.test(text))
  return !verbs.some(({ lemma }) => ARRANGING_VERBS.has(lemma))
}
