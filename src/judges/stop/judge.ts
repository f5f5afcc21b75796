import type { StopFinding } from '../../core/vocabulary.ts'
import { type Reading, sure, unsure } from '../reading.ts'
import { after, listOf, ownVoice, PASTED, toWords } from '../words.ts'
import {
  BARE_OBJECTION,
  BEFORE_NOUN,
  CARRY_ON,
  COMPLAINT,
  CONDITION,
  HALF_READ_CLAUSE,
  INSTRUCTION,
  MUSING,
  NAME_FIRST,
  NAMED_WORK,
  NEEDS_TIME,
  OBJECTION,
  QUESTION,
  REFUSED_STOP,
  REPLACED_WORK,
  RUN_ON_CLAUSE,
  RUN_ON_INSTRUCTION,
  SECOND_THOUGHT,
  STOP_LIKE,
  TAKES_OBJECT,
} from './context.ts'
import { LEAD_IN } from './english.ts'
import { FORBIDS } from './floor.ts'
import { wishesStop } from './loose.ts'
import { type Opening, readOpening } from './opening.ts'
import { leadingPhrase } from './phrasebook.ts'

/** A stop comes first, or the message is short. */
const CHARACTERS_READ = 600
const SHORT_MESSAGE_CHARACTERS = 160
/** After "wait", a remark this short was typed in a hurry. A longer one is mostly thinking aloud. */
const HURRIED_WORDS = 8

const LAST_CLAUSE = /^(.* )(?:[,.?]|so) ([^,.?]+(?:[,.?] )*)$/
const CLAUSE_BREAK = /(?<= )[,.?] /
const SENTENCE_BREAK = /(?<= )[.?] /
/** Unlike "hold on" and "wait wait", one "wait" is often only surprise. */
const LONE_WAIT = /^wait (?:[,.?] |\w+ (?<!wait |sec |second |moment |minute |up |on |pause ))*$/
const LEAD_IN_OR_BREAK = new RegExp(`${LEAD_IN.source}|^[,.?] `)
const SAYS_MORE = 'it asks to stop and says more'
const OBJECTS = 'it objects and asks to stop'
const INSTRUCTS = 'it stops the work and gives a new instruction'

/** Whether a message stops the work in hand, and whether it has more to say. */
export function readStop(text: string): Reading<StopFinding> {
  const trimmed = text.trim()
  const isWhole = trimmed.length <= CHARACTERS_READ
  const words = toWords(ownVoice(trimmed.slice(0, CHARACTERS_READ)))
  const reading = readFromStart(words, isWhole)
  if (reading) return reading
  if (FORBIDS.test(after(LEAD_IN_OR_BREAK, words.replace('lets not ', 'dont '))))
    return sure('redirect', 'it forbids a step')
  if (!isWhole || words.length > SHORT_MESSAGE_CHARACTERS) return sure('none', 'it does not open with a stop')
  if (wishesStop(words)) return sure('stop', 'it asks to stop and names nothing else')
  return readAfterName(words) ?? readFromEnd(words) ?? readLeftover(words)
}

function readFromStart(words: string, isWhole: boolean): Reading<StopFinding> | undefined {
  const opening = readOpening(words)
  const { verb, rest, isComplete } = opening
  if (!verb) return undefined
  if (rest === '' && isWhole) {
    if (verb === 'undo') return sure('redirect', 'it asks to undo the work')
    if (verb === 'alone') return sure('stop', 'it says never mind')
    return sure('stop', verb === 'wait' ? 'it asks to wait' : 'it asks to stop')
  }
  if (verb === 'alone') return undefined
  if (CARRY_ON.test(rest)) return sure('none', 'it asks to carry on')
  return isComplete ? readNextClause(opening) : readSameClause(opening)
}

/** What follows is mostly the verb's object: "cancel my order". */
function readSameClause({ verb, read, rest }: Opening): Reading<StopFinding> | undefined {
  const isFirm = verb !== 'wait' || !isLoneWait(read)
  if (isFirm && NAMED_WORK.test(rest)) return sure('redirect', 'it names the work to stop')
  if (verb === 'stop' && !/ my $/.test(read) && REPLACED_WORK.test(rest)) return sure('redirect', INSTRUCTS)
  if (HALF_READ_CLAUSE.test(rest.startsWith('is ') ? `${read}is ` : read)) return sure('redirect', SAYS_MORE)
  if (BEFORE_NOUN.test(read)) return undefined
  if (RUN_ON_INSTRUCTION.test(rest)) return sure('redirect', INSTRUCTS)
  const isMeant = NEEDS_TIME.test(rest) || (RUN_ON_CLAUSE.test(rest) && (isFirm || OBJECTION.test(rest)))
  return isMeant ? sure('redirect', SAYS_MORE) : undefined
}

function readNextClause({ verb, isEnglish, read, rest }: Opening): Reading<StopFinding> {
  const [sentence = ''] = rest.split(SENTENCE_BREAK)
  if (INSTRUCTION.test(rest) || OBJECTION.test(sentence)) return sure('redirect', INSTRUCTS)
  if (read === 'abort . ' && rest.startsWith(PASTED)) return sure('none', 'its "abort" may be part of a log')
  if (verb !== 'wait') return sure('redirect', SAYS_MORE)
  // "Wait, what does that flag do?" is surprise, and "oh wait, I see why" is thinking aloud.
  const asks = rest.includes('?') || QUESTION.test(rest)
  if (isEnglish && (!isLoneWait(read) || NEEDS_TIME.test(rest)) && !read.endsWith(' and '))
    return sure('redirect', 'it asks to wait and says more')
  const isHurried =
    listOf(rest).length <= HURRIED_WORDS && !read.endsWith(' and ') && !/^(?:oh|ah) /.test(read) && !MUSING.test(rest)
  const isMeant = !isEnglish || / no /.test(` ${read}`) || isHurried
  return isMeant && !asks
    ? sure('redirect', 'it asks to wait and says more')
    : { finding: 'none', basis: 'its "wait" may be only surprise', sure: rest.length > SHORT_MESSAGE_CHARACTERS }
}

const isLoneWait = (read: string): boolean => LONE_WAIT.test(after(LEAD_IN_OR_BREAK, read))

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
  if (TAKES_OBJECT.test(last)) return BARE_OBJECTION.test(before) ? sure('stop', OBJECTS) : undefined
  if (OBJECTION.test(before) || COMPLAINT.test(before)) return sure('stop', OBJECTS)
  // After an order it is the next thing to do, and after single words it ends a list: "play, pause, stop".
  const clauses = before.split(CLAUSE_BREAK).map((clause) => after(LEAD_IN, clause))
  const isRemark = listOf(before).length > clauses.length && !clauses.some((clause) => INSTRUCTION.test(clause))
  return isRemark && !last.includes('?') && STOP_LIKE.test(after(LEAD_IN, last))
    ? sure('stop', 'it ends by asking to stop')
    : undefined
}

function readLeftover(words: string): Reading<StopFinding> {
  if (REFUSED_STOP.test(words)) return sure('none', 'it asks not to stop')
  return words.split(CLAUSE_BREAK).some(mayOrderStop)
    ? unsure('none', 'it does not plainly ask to stop the work')
    : sure('none', 'it gives no order to stop')
}

/** A model is asked only about these, so "the stop hook failed" and "I can't wait" cost nothing. */
function mayOrderStop(clause: string): boolean {
  if (STOP_LIKE.test(after(LEAD_IN, clause))) return true
  let phrase = leadingPhrase(clause)
  while (phrase?.kind === 'filler') phrase = leadingPhrase(phrase.rest)
  return phrase?.kind === 'stop' || phrase?.kind === 'wait'
}
