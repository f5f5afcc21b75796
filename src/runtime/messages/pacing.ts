import { asKnownIn } from '../../core/people/admission.ts'
import { toMs } from '../../core/time.ts'
import type { ChannelBinding } from '../../core/vocabulary.ts'
import { isPromiseLike, type TimedText } from '../agent/judges.ts'
import { withinTime } from '../clock.ts'
import { copyOf } from '../limits/sizes.ts'
import { traceOf } from '../log.ts'
import type { Session } from '../sessions/session.ts'
import type { CheckedMessage } from './checking.ts'

const SHORTEST_MS = 2000
const LONGEST_MS = 20_000
const JUDGE_TIME_MS = 100
const MESSAGES_KEPT = 100
const EVENTS_RECALLED = 1000
const LONGEST_TEXT = 2000

/** The batch window that the pause judge picks for a message; undefined where the fixed one applies. */
export async function adaptiveWindow(
  session: Session,
  message: CheckedMessage,
  channel?: ChannelBinding,
): Promise<number | undefined> {
  const { config, judges, clock, log } = session.env
  const isOnChannel = Boolean(session.head.channel ?? channel)
  if (!(config.batch.adaptive ?? isOnChannel)) return undefined
  const earlier = session.arrivals.recentMessages ?? (await recallMessages(session))
  const latest = {
    at: clock.now(),
    author: message.author ?? asKnownIn(session.head, message.by).name,
    text: endOf(message.text),
  }
  session.arrivals.recentMessages = [...earlier, latest].slice(-MESSAGES_KEPT)
  if (message.now || message.reportsTyping) return undefined
  try {
    const answer = judges.pause(session.arrivals.recentMessages)
    const windowMs = isPromiseLike(answer) ? await withinTime(clock, JUDGE_TIME_MS, answer) : answer
    return Number.isFinite(windowMs) ? Math.round(Math.min(LONGEST_MS, Math.max(SHORTEST_MS, windowMs))) : undefined
  } catch (error) {
    log.warn({ sessionId: session.id, ...traceOf(error) }, 'The pause judge failed.')
    return undefined
  }
}

const endOf = (text: string): string => (text.length > LONGEST_TEXT ? copyOf(text.slice(-LONGEST_TEXT)) : text)

async function recallMessages({ env, id, committed: { seq } }: Session): Promise<TimedText[]> {
  const messages: TimedText[] = []
  for await (const events of env.logs.forwards(id, Math.max(0, seq - EVENTS_RECALLED), seq)) {
    for (const event of events)
      if (event.type === 'message_received')
        messages.push({ at: toMs(event.at), author: event.author, text: endOf(event.text) })
  }
  return messages
}
