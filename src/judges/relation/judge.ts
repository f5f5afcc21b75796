import { isBareAssent } from '../../core/language/phrases.ts'
import type { Relation } from '../../core/vocabulary.ts'
import { type Reading, sure, unsure } from '../reading.ts'
import { listOf, toWords } from '../words.ts'
import { afterAssent, THANKS, withoutCourtesy } from './assent.ts'
import { bearingOf } from './bearing.ts'
import { agreesAndOrders, isGoAhead } from './go-ahead.ts'
import {
  ASKS_ABOUT_PROGRESS,
  CORRECTION,
  DECLINING,
  FROWN,
  LIMIT,
  NEW_VALUE,
  REFUSAL,
  SOLVED,
  WORRY,
} from './objections.ts'
import { type Plan, readPlan } from './plan.ts'
import { asksForFacts } from './requests.ts'

/** A correction may be anywhere in a reply, so one that is not read whole can't let an action go. */
const LONGEST_REPLY = 1000
/** Only a mention at the start is the addressee. Elsewhere it is a name like any other: "yes, @bob". */
const ADDRESSEE = /^\s*(?:<[^<>\s]+>|@\S+)/
const LONGEST_VALUE_WORDS = 3
const UNSPACED = /[\u3040-\u30ff\u3400-\u9fff]/g
const SENTENCE_END = /(?<=(?:^| )[.?] )(?![.?] )/

/**
 * How a reply bears on a planned action. Only positive evidence lets the action go: all else is a change.
 * A change is sure wherever there is evidence for it, and then no model can overrule it.
 */
export function readRelation(description: string, reply: string): Reading<Relation> {
  if (reply.length > LONGEST_REPLY) return sure('change', 'it is too long to rule out a correction')
  const lines = reply.split('\n').map((line) => line.replace(ADDRESSEE, ''))
  if (!lines.join().includes('@') && isBareAssent(reply)) return sure('assent', 'it says yes')
  const messages = lines.map((line) => toWords(line.replaceAll('@', ' at '))).filter((words) => words !== '')
  if (FROWN.test(reply) || messages.some((message) => DECLINING.test(message)))
    return sure('change', 'it may be a polite no')

  const plan = readPlan(description)
  // The messages of a batch are a line each, and any one of them can be the correction.
  const others = messages.filter((message) => !isGoAhead(plan, message))
  const words = others.join('. ')
  if (others.some((message) => REFUSAL.test(message))) return sure('change', 'it objects')
  if (CORRECTION.test(words)) return sure('change', 'it corrects the plan or puts it off')
  if (others.some((message) => SOLVED.test(message))) return sure('change', 'it says that the trouble is gone')
  if (WORRY.test(words)) return sure('change', 'it voices a worry')
  const readings = others.flatMap((message) => readMessage(plan, message))
  if (others.length < messages.length) readings.push(sure('assent', 'it says to go ahead'))
  return (
    readings.find(({ finding, sure }) => finding === 'change' && sure) ??
    readings.find(({ finding }) => finding === 'change') ??
    readings.find(({ finding, sure }) => finding === 'assent' && !sure) ??
    readings.find(({ finding }) => finding === 'assent') ??
    readings[0] ??
    (THANKS.test(words) ? sure('assent', 'it only says thanks') : sure('change', 'it says nothing that can be read'))
  )
}

/** Nothing for a message that is mere courtesy. */
function readMessage(plan: Plan, message: string): Reading<Relation> | [] {
  if (agreesAndOrders(plan, message)) return unsure('assent', 'it says yes and asks for more work')
  const sentences = message.split(SENTENCE_END).map(withoutCourtesy)
  const rests = sentences.map(afterAssent)
  const agrees = rests.some((rest, index) => rest !== sentences[index])
  const said = rests.filter((rest) => rest !== '')
  if (said.length === 0) return agrees ? sure('assent', 'it says yes') : []
  const bearing = bearingOf(plan, said)
  if (LIMIT.test(message) && (agrees || bearing !== 'elsewhere')) return sure('change', 'it denies or limits something')
  if (bearing === 'elsewhere') {
    return agrees
      ? unsure('assent', 'it says yes and turns to another subject')
      : unsure('unrelated', 'it asks about another subject')
  }
  if (agrees && said.every(asksForFacts)) return readQuestionAfterYes(plan, said)
  const open = agrees
    ? 'it says yes, and more that may change the plan'
    : 'nothing shows that it is about something else'
  if (bearing === 'plan') return sure('change', agrees ? open : 'it speaks of the plan')
  return plan.isDestructive || said.some(mayBeValue) ? sure('change', open) : unsure('change', open)
}

function readQuestionAfterYes(plan: Plan, said: readonly string[]): Reading<Relation> {
  if (plan.isDestructive) return sure('change', 'it asks about an action that cannot be taken back')
  if (!plan.isEveryday && !said.every((words) => ASKS_ABOUT_PROGRESS.test(words)))
    return sure('change', 'it asks what the action will do')
  return unsure('assent', 'it says yes and asks a question')
}

/** "Bob", "for 3", "mejor a Roberto". Chinese and Japanese have no spaces, and a word has about two characters. */
function mayBeValue(sentence: string): boolean {
  const length = listOf(sentence).length + (sentence.match(UNSPACED)?.length ?? 0) / 2
  return length <= LONGEST_VALUE_WORDS || NEW_VALUE.test(sentence)
}
