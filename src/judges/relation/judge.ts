import { isBareAssent } from '../../core/phrases.ts'
import type { Relation } from '../../core/vocabulary.ts'
import { type Reading, sure, unsure } from '../reading.ts'
import { toWords } from '../words.ts'
import { afterAssent, THANKS, withoutCourtesy } from './assent.ts'
import { bearingOf } from './bearing.ts'
import { ASKS_ABOUT_PROGRESS, CORRECTION, DECLINING, FROWN, LIMIT, REFUSAL, WORRY } from './objections.ts'
import { type Plan, readPlan } from './plan.ts'
import { asksForFacts } from './requests.ts'

/** A correction may be anywhere in a reply, so one that is not read whole can't let an action go. */
const LONGEST_REPLY = 1000
/** Only a mention at the start is the addressee. Elsewhere it is a name like any other: "yes, @bob". */
const ADDRESSEE = /^\s*(?:<[^<>\s]+>|@\S+)/
const SENTENCE_END = /(?<=(?:^| )[.?] )(?![.?] )/

/** How a reply bears on a planned action. Only positive evidence lets the action go: all else is a change. */
export function readRelation(description: string, reply: string): Reading<Relation> {
  if (reply.length > LONGEST_REPLY) return unsure('change', 'it is too long to rule out a correction')
  const lines = reply.split('\n').map((line) => line.replace(ADDRESSEE, ''))
  if (!lines.join().includes('@') && isBareAssent(reply)) return sure('assent', 'it says yes')
  const messages = lines.map((line) => toWords(line.replaceAll('@', ' at '))).filter((words) => words !== '')
  const words = messages.join('. ')
  if (messages.some((message) => REFUSAL.test(message))) return sure('change', 'it objects')
  if (FROWN.test(reply) || messages.some((message) => DECLINING.test(message)))
    return unsure('change', 'it may be a polite no')
  if (CORRECTION.test(words)) return unsure('change', 'it corrects the plan or puts it off')
  if (WORRY.test(words)) return unsure('change', 'it voices a worry')

  const plan = readPlan(description)
  // The messages of a batch are a line each, and any one of them can be the correction.
  const readings = messages.flatMap((message) => readMessage(plan, message))
  return (
    readings.find(({ finding }) => finding === 'change') ??
    readings.find(({ finding, sure }) => finding === 'assent' && !sure) ??
    readings.find(({ finding }) => finding === 'assent') ??
    readings[0] ??
    (THANKS.test(words)
      ? unsure('assent', 'it only says thanks')
      : unsure('change', 'it says nothing that can be read'))
  )
}

/** Nothing for a message that is mere courtesy. */
function readMessage(plan: Plan, message: string): Reading<Relation> | [] {
  const sentences = message.split(SENTENCE_END).map(withoutCourtesy)
  const rests = sentences.map(afterAssent)
  const agrees = rests.some((rest, index) => rest !== sentences[index])
  const said = rests.filter((rest) => rest !== '')
  if (said.length === 0) return agrees ? sure('assent', 'it says yes') : []
  const bearing = bearingOf(plan, said)
  if (LIMIT.test(message) && (agrees || bearing !== 'elsewhere'))
    return unsure('change', 'it denies or limits something')
  if (!agrees) {
    if (bearing === 'elsewhere') return unsure('unrelated', 'it asks about another subject')
    return unsure(
      'change',
      bearing === 'plan' ? 'it speaks of the plan' : 'nothing shows that it is about something else',
    )
  }
  if (bearing === 'elsewhere') return unsure('assent', 'it says yes and turns to another subject')
  if (!said.every(asksForFacts)) return unsure('change', 'it says yes, and more that may change the plan')
  if (plan.isDestructive) return unsure('change', 'it asks about an action that cannot be taken back')
  if (!plan.isEveryday && !said.every((words) => ASKS_ABOUT_PROGRESS.test(words)))
    return unsure('change', 'it asks what the action will do')
  return unsure('assent', 'it says yes and asks a question')
}
