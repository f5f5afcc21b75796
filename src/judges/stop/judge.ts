import type { StopFinding } from '../../core/vocabulary.ts'
import { type Reading, sure, unsure } from '../reading.ts'
import { ownVoice, PASTED, toWords } from '../words.ts'
import {
  BARE_OBJECTION,
  BEFORE_NOUN,
  CARRY_ON,
  COMPLAINT,
  CONDITION,
  HALF_READ_CLAUSE,
  INSTRUCTION,
  NAME_FIRST,
  NAMED_WORK,
  OBJECTION,
  QUESTION,
  REFUSED_STOP,
  RUN_ON_CLAUSE,
  RUN_ON_INSTRUCTION,
  SECOND_THOUGHT,
  STOP_LIKE,
  TAKES_OBJECT,
} from './context.ts'
import { type Opening, readOpening } from './opening.ts'
import { leadingPhrase } from './phrasebook.ts'

/** A stop comes first, or the message is short. */
const CHARACTERS_READ = 600
const SHORT_MESSAGE_CHARACTERS = 120

const LAST_CLAUSE = /^(.* )[,.?] ([^,.?]+(?:[,.?] )*)$/
const OTHER_SCRIPT = /[^\p{Script=Latin}\P{L}]/u
const SAYS_MORE = 'it asks to stop and says more'
const INSTRUCTS = 'it stops the work and gives a new instruction'

/** Whether a message stops the work in hand, and whether it has more to say. */
export function readStop(text: string): Reading<StopFinding> {
  const trimmed = text.trim()
  const isWhole = trimmed.length <= CHARACTERS_READ
  const words = toWords(ownVoice(trimmed.slice(0, CHARACTERS_READ)))
  const reading = readFromStart(words, isWhole)
  if (reading) return reading
  if (!isWhole || words.length > SHORT_MESSAGE_CHARACTERS) return sure('none', 'it does not open with a stop')
  return readAfterName(words) ?? readFromEnd(words) ?? readLeftover(words)
}

function readFromStart(words: string, isWhole: boolean): Reading<StopFinding> | undefined {
  const opening = readOpening(words)
  const { verb, rest, isComplete } = opening
  if (!verb) return undefined
  if (rest === '' && isWhole) {
    if (verb === 'undo') return sure('redirect', 'it asks to undo the work')
    if (verb === 'alone') return unsure('stop', 'it says never mind')
    return sure('stop', verb === 'wait' ? 'it asks to wait' : 'it asks to stop')
  }
  if (verb === 'alone') return undefined
  if (CARRY_ON.test(rest)) return unsure('none', 'it asks to carry on')
  return isComplete ? readNextClause(opening) : readSameClause(opening)
}

/** What follows is mostly the verb's object: "cancel my order". */
function readSameClause({ verb, read, rest }: Opening): Reading<StopFinding> | undefined {
  if (verb !== 'wait' && NAMED_WORK.test(rest)) return sure('redirect', 'it names the work to stop')
  if (HALF_READ_CLAUSE.test(rest.startsWith('is ') ? `${read}is ` : read)) return sure('redirect', SAYS_MORE)
  if (BEFORE_NOUN.test(read)) return undefined
  if (RUN_ON_INSTRUCTION.test(rest)) return sure('redirect', INSTRUCTS)
  const isMeant = verb !== 'wait' || OBJECTION.test(rest)
  return RUN_ON_CLAUSE.test(rest) && isMeant ? sure('redirect', SAYS_MORE) : undefined
}

function readNextClause({ verb, isEnglish, read, rest }: Opening): Reading<StopFinding> {
  if (INSTRUCTION.test(rest) || OBJECTION.test(rest)) return sure('redirect', INSTRUCTS)
  if (read === 'abort . ' && rest.startsWith(PASTED)) return unsure('none', 'its "abort" may be part of a log')
  if (verb !== 'wait') return sure('redirect', SAYS_MORE)
  // "Wait, what does that flag do?" is surprise, and "oh wait, I see why" is thinking aloud.
  const asks = rest.includes('?') || QUESTION.test(rest)
  const corrects = !isEnglish || / no /.test(` ${read}`)
  return corrects && !asks
    ? unsure('redirect', 'it asks to wait and says more')
    : unsure('none', 'its "wait" may be only surprise')
}

/** "Robo, stop" and "Robo please stop", but not "bus stop". */
function readAfterName(words: string): Reading<StopFinding> | undefined {
  const reading = NAME_FIRST.test(words) ? readFromStart(words.replace(NAME_FIRST, ''), true) : undefined
  return reading?.finding === 'stop' ? reading : undefined
}

/** "Wrong folder, stop!" */
function readFromEnd(words: string): Reading<StopFinding> | undefined {
  const [, before = '', last = ''] = LAST_CLAUSE.exec(words) ?? []
  const { verb, rest } = readOpening(last)
  if (rest !== '' || (verb !== 'stop' && verb !== 'wait') || CONDITION.test(words) || before.includes(PASTED))
    return undefined
  if (SECOND_THOUGHT.test(words)) return sure('stop', 'it ends by taking the request back')
  // In "I booked the wrong table, cancel it", the thing to cancel is the table.
  const objects = TAKES_OBJECT.test(last)
    ? BARE_OBJECTION.test(before)
    : OBJECTION.test(before) || COMPLAINT.test(before)
  return objects ? sure('stop', 'it objects and asks to stop') : undefined
}

function readLeftover(words: string): Reading<StopFinding> {
  if (REFUSED_STOP.test(words)) return sure('none', 'it asks not to stop')
  const kind = leadingPhrase(words)?.kind
  const isDoubtful = STOP_LIKE.test(words) || kind === 'stop' || kind === 'wait' || OTHER_SCRIPT.test(words)
  return isDoubtful
    ? unsure('none', 'it does not plainly ask to stop the work')
    : sure('none', 'it has no word for stopping')
}
