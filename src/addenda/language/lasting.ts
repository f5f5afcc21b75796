import type { Cue } from './cues.ts'
import { isOfLife, isOfNote } from './fields.ts'
import { words } from './pattern.ts'
import type { Subject } from './subject.ts'
import { PEOPLE, setOf } from './vocabulary.ts'

/**
 * How long something stays open. What is `passing` is mostly met within minutes, and nobody says so: it counts only if
 * the sitting breaks off just after it.
 */
export type Span = 'lasting' | 'passing'

export const DEFERRED = words(
  'later|sometime|someday|eventually|at some point|one day|one of these days|in the future|this (?:year|spring|summer|autumn|fall|winter)',
  'still|yet|(?:after|once|before|as soon as|when) (?:i|we|work)|get back',
)

const AT_ONCE = words(
  'now|right away|brb|real quick|quickly|first|instead|below|here|as follows|(?:and|to) see|i will just',
  'in (?:an?|a few|\\d+) (?:sec|second|minute|min|moment|bit)s?',
)

/** What one does elsewhere, and could forget. */
const ERRAND_VERBS = setOf(`
  book renew pay call phone ring email mail buy order schedule reschedule cancel submit apply register enrol enroll
  organise organize arrange visit collect pack prepare study revise practise practice rehearse apologise
  apologize hire sell repair donate invite rsvp refill chase contact send file sign return review reply respond`)

/** What takes weeks. */
const GOAL_VERBS = setOf('learn quit lose retire travel adopt renovate redecorate declutter exercise meditate')

const NEW_HABIT = words(
  'cut (?:down|back|out)|give up|save (?:up|for|more)|(?:eat|drink|walk|read|spend|sleep) (?:more|less|better|healthier)',
  'every (?:day|morning|night|week)|times a week',
)

/** What one does at the keyboard, or wants the reply to do. */
const DESK_VERBS = setOf(`
  try check look test see make put set use convert calculate translate spell count compare ask tell show give take do
  read watch paste copy type click open close pick choose parse print format remember think find get figure start play`)

interface Evidence extends Subject {
  cue: Cue
  plain: string
  isDated: boolean
}

/** What an agent with tools may well do within its reply. */
const CODING_VERBS = setOf('fix add change edit update implement refactor debug create remove delete rename')

/** Collecting a child is done within hours, and never forgotten. */
const FETCHING_VERBS = setOf('pick pickup drop fetch get collect feed')

/** Undefined for what is not worth coming back to, such as "I'll make some tea". */
export function spanOf({ cue, plain, terms, verb = '', isDated }: Evidence): Span | undefined {
  const isErrand = ERRAND_VERBS.has(verb)
  const isAtDesk = DESK_VERBS.has(verb)
  const isOwn = /\b(?:my|our) /.test(plain)
  const isNoted = isOfNote(terms)
  // "I haven't tried that yet" tells of experience, not of a task.
  if (/ not .*\byet\b/.test(plain) && !isErrand && !isNoted && !/\b(?:my|our|the) /.test(plain)) return undefined
  if (cue.lasts || isDated) return 'lasting'
  if (DEFERRED.test(plain) && (!isAtDesk || isNoted || cue.promise >= 0.8)) return 'lasting'
  if (cue.about === 'verb' && AT_ONCE.test(plain)) return undefined
  if (FETCHING_VERBS.has(verb) && terms.every((term) => PEOPLE.has(term))) return undefined
  if (isOfLife(terms) || GOAL_VERBS.has(verb) || NEW_HABIT.test(plain)) return 'lasting'

  if (cue.kind === 'problem') return /broke|leak|drip|noise|been/.test(plain) ? 'lasting' : 'passing'
  if (cue.kind === 'project' && (isErrand || (isNoted && !isAtDesk))) {
    return cue.about === 'rest' || isErrand || isOwn ? 'lasting' : 'passing'
  }
  const isObliged = cue.kind === 'task' && !/\b(?:will|going to)\b/.test(plain)
  const isShared = /\bwe\b/.test(plain) && isNoted
  if ((isObliged && (isErrand || verb === 'finish')) || isShared) return 'lasting'
  if (isAtDesk) return undefined
  if (isObliged && (isOwn || isNoted) && !CODING_VERBS.has(verb)) return 'lasting'
  return isObliged || isNoted || isErrand ? 'passing' : undefined
}
