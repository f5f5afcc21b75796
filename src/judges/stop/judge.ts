import type { StopFinding } from '../../core/vocabulary.ts'
import { type Reading, sure, unsure } from '../reading.ts'
import { containing, oneOf, ownVoice, startingWith, toWords } from '../words.ts'
import { CARRY_ON, CONDITION, INSTRUCTION, NAMED_WORK, OBJECTION, REFUSED_STOP, REQUEST, STOP_LIKE } from './english.ts'
import { type Opening, readOpening } from './opening.ts'
import { leadingPhrase } from './phrasebook.ts'

/** A stop comes first, or the message is short. */
const CHARACTERS_READ = 600
const SHORT_MESSAGE_CHARACTERS = 120

const NAME_FIRST = new RegExp(`^(?:hey |ok )?[a-z]+ (?=, |${oneOf(REQUEST)} )`)
const NOT_A_NAME = startingWith(
  `i, we, they, he, she, it, you, dont, never, not, why, how, what, when, where, who, if, then, next, later, start, play, yes`,
)
const LAST_CLAUSE = /^(.* )[,.?] ([^,.?]+(?:[,.?] )*)$/
const OWN_OBJECT = containing('cancel, forget, drop, kill, end, terminate')
const SECOND_THOUGHT = containing('(?:actually|wait|no) (?:, )?(?:never ?mind|nvm|forget it|scratch that|stop)')
const QUESTION = startingWith('what, whats, why, how, who, where, which, is, are, was, does, did, do (?:you|i|we)')

/** Whether a message stops the work in hand, and whether it gives a new instruction too. */
export function readStop(text: string): Reading<StopFinding> {
  const words = toWords(ownVoice(text.trimStart().slice(0, CHARACTERS_READ)))
  const isWhole = text.trim().length <= CHARACTERS_READ
  const reading = readFromStart(words, isWhole)
  if (reading) return reading
  if (!isWhole || words.length > SHORT_MESSAGE_CHARACTERS) return sure('none', 'it does not open with a stop')
  return readAfterName(words) ?? readFromEnd(words) ?? readLeftover(words)
}

function readFromStart(words: string, isWhole: boolean): Reading<StopFinding> | undefined {
  const opening = readOpening(words)
  const { verb, rest } = opening
  if (!verb) return undefined
  if (rest !== '' || !isWhole) return readSequel(opening, words.slice(0, words.length - rest.length))
  if (verb === 'undo') return sure('redirect', 'it asks to undo the work')
  if (verb === 'alone') return unsure('stop', 'it says never mind')
  return sure('stop', verb === 'wait' ? 'it asks to wait' : 'it asks to stop')
}

/** The message opens with a word for stopping, and goes on. */
function readSequel({ verb, isComplete, rest }: Opening, opened: string): Reading<StopFinding> | undefined {
  if (verb === 'alone') return undefined
  if (CARRY_ON.test(rest)) return unsure('none', 'it asks to carry on')
  const instructs = INSTRUCTION.test(rest)
  if (!isComplete) {
    if (verb !== 'wait' && NAMED_WORK.test(rest)) return sure('redirect', 'it names the work to stop')
    // In "cancel my call" and "stop the run", a word that may be a verb is the object.
    const standsApart =
      instructs && !/\b(?:the|my|your|a|this|of|for|on|cancel) $/.test(opened) && rest.trim().includes(' ')
    return standsApart ? unsure('redirect', 'it stops the work and gives a new instruction') : undefined
  }
  if (instructs || OBJECTION.test(rest)) return sure('redirect', 'it stops the work and gives a new instruction')
  // "Wait, what does that flag do?" is surprise, and "nvm, found it" ends a question rather than the work.
  if (verb === 'wait') {
    const isForeign = !/\b(?:wait|hold|hang|pause|sec|second|moment|minute)\b/.test(opened)
    const asks = rest.includes('?') || QUESTION.test(rest)
    return isForeign && !asks
      ? unsure('redirect', 'it asks to wait and says more')
      : unsure('none', 'its "wait" may be only surprise')
  }
  return unsure('redirect', 'it asks to stop and says more')
}

/** "Robo, stop" and "Robo please stop", but not "bus stop". */
function readAfterName(words: string): Reading<StopFinding> | undefined {
  const name = NOT_A_NAME.test(words) ? undefined : NAME_FIRST.exec(words)?.[0]
  const reading = name === undefined ? undefined : readFromStart(words.slice(name.length), true)
  return reading?.finding === 'stop' ? { ...reading, sure: false } : undefined
}

/** "Wrong folder, stop!" */
function readFromEnd(words: string): Reading<StopFinding> | undefined {
  const [, before = '', last = ''] = LAST_CLAUSE.exec(words) ?? []
  const { verb, rest } = readOpening(last)
  if (rest !== '' || (verb !== 'stop' && verb !== 'wait') || CONDITION.test(words)) return undefined
  if (SECOND_THOUGHT.test(words)) return unsure('stop', 'it ends by taking the request back')
  // In "I booked the wrong table, cancel it", the thing to cancel is the table.
  const objects = OBJECTION.test(before) || /\b(?:youre|you are|thats|that is|this is) /.test(before)
  return objects && !OWN_OBJECT.test(last) ? unsure('stop', 'it objects and asks to stop') : undefined
}

function readLeftover(words: string): Reading<StopFinding> {
  if (REFUSED_STOP.test(words)) return sure('none', 'it asks not to stop')
  const kind = leadingPhrase(words)?.kind
  const isDoubtful =
    STOP_LIKE.test(words) || kind === 'stop' || kind === 'wait' || /[^\p{Script=Latin}\P{L}]/u.test(words)
  return isDoubtful
    ? unsure('none', 'it does not plainly ask to stop the work')
    : sure('none', 'it has no word for stopping')
}
