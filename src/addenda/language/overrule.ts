import type { LearntKind, Verdict } from './classifier.ts'
import { words as pattern } from './pattern.ts'
import type { Word } from './tagger.ts'
import { looksBack } from './tense.ts'
import { FAMILY } from './vocabulary.ts'

const ASKS =
  /^(?:how|what|why|where|(?:do|did|is|are|should|can|have) (?:i|you|we|it|there)|(?:does|can|should|will) (?:my|the|he|she)) /
const FOR_THIS_REPLY = pattern(
  '^(?:please |now )?(?:(?:write|draft|give|fix|correct|reword|add|make) (?:an?|the|me|my|this|that|it)|help me)',
  '^i (?:need|want) an? (?:\\w+ )?(?:notice|sign|note|text|message|email|letter|caption|poem|recipe|list)',
)
const SCHOOL_RUN = pattern(
  '(?:pick up|drop off|fetch|go get) (?:my|the) (?:sons?|daughters?|kids?|children|wife|husband)$',
)
const HABIT = pattern('every (?:day|night|morning|evening|week)')
const NEEDLESS = pattern('not (?:need|have) to|no need')

const LATELY = '(?:today|yesterday|last (?:night|week)|this (?:morning|week)|on \\w+day)'
const OWN = '^(?:my|our) (?:\\S+ ){1,2}'
const OWN_PERSON = `^(?:my|our) (?:${[...FAMILY].join('|')}|dog|cat) `

/** Plain statements, of which the classifier is shy because they are short. It must give them `least` by itself. */
const OUTRIGHT: { kind: LearntKind; least: number; phrase: RegExp }[] = [
  {
    kind: 'task',
    least: 0.3,
    phrase: pattern(
      '^(?:(?:the|my|our) (?:\\S+ ){1,3}(?:is|are) |\\w+ (?:is |are )?)~(?:due(?! to)|overdue)',
      '^(?:the )?deadline (?:is|for)',
    ),
  },
  { kind: 'task', least: 0.3, phrase: pattern('^i ~(?:need to|have to|must) \\w+ (?:the|my|our|mum|mom|dad)') },
  { kind: 'waiting', least: 0.3, phrase: pattern('(?:WE(?:will|should)|ill) ~hear (?:back|by|from|in|next|within)') },
  {
    kind: 'health',
    least: 0.1,
    phrase: pattern(`${OWN}(?:is|has been) ~(?:sick(?! of)|ill|unwell|sore|swollen|hurting|in (?:the )?hospital)`),
  },
  {
    kind: 'feeling',
    least: 0,
    phrase: pattern(
      `(?:${OWN_PERSON}(?:died|passed away)|^i (?:got laid off|was laid off|got fired|lost my job)) ${LATELY}`,
    ),
  },
  {
    kind: 'occasion',
    least: 0,
    phrase: pattern(
      '(?:is|was|been|got) (?:moved|postponed|pushed|rescheduled|extended) (?:back |up )?(?:to|for|until) (?:next|tomorrow|\\w+day|the \\d\\w+)',
    ),
  },
]
const OUTRIGHT_PROBABILITY = 0.85

export const CLEAR_KIND_SHARE = 0.7

export const isAsked = (plain: string): boolean => ASKS.test(plain)

export const liesAhead = (kind: string): boolean => kind === 'task' || kind === 'occasion' || kind === 'project'

function isRuledOut({ kind, kindShare }: Verdict, words: readonly Word[], plain: string): boolean {
  if (isAsked(plain) || FOR_THIS_REPLY.test(plain) || SCHOOL_RUN.test(plain)) return true
  if (kind === 'task' && HABIT.test(plain)) return true
  return (liesAhead(kind) || kindShare < CLEAR_KIND_SHARE) && (NEEDLESS.test(plain) || looksBack(words))
}

/** The classifier weighs words one by one, so a single "not" or "was" barely moves it. Grammar has the last word. */
export function overrule(verdict: Verdict, words: readonly Word[], plain: string): Verdict {
  const outright = OUTRIGHT.find(({ least, phrase }) => verdict.open >= least && phrase.test(plain))
  if (outright && !isAsked(plain) && !SCHOOL_RUN.test(plain)) {
    return { open: Math.max(verdict.open, OUTRIGHT_PROBABILITY), over: 0, kind: outright.kind, kindShare: 1 }
  }
  return isRuledOut(verdict, words, plain) ? { ...verdict, open: 0 } : verdict
}
