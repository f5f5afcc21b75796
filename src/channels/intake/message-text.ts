import { noteCommandOf } from '../../addenda/extension/notes.ts'
import { isListeningForStop } from '../../core/floor/stopping.ts'
import { isBareAssent, isStopPhrase, plainWords, readTypedApproval } from '../../core/language/phrases.ts'
import { readAnswer } from '../../core/language/replies.ts'
import { fill } from '../../core/language/sentences.ts'
import type { SessionState } from '../../core/state/index.ts'
import { readStop } from '../../judges/stop/judge.ts'
import type { IncomingMessage } from '../channel.ts'
import type { ChannelsEnv } from '../env.ts'
import { clipped } from '../toolkit/split.ts'

const AUTHOR_BYTES = 200

const isBareStop = ({ host }: ChannelsEnv, text: string): boolean =>
  isStopPhrase(text, new Set(host.config.stop.phrases.map(plainWords)))

/** "/pause" and "/stop" are stop phrases too. */
export const callsOff = (env: ChannelsEnv, text: string): boolean =>
  isBareStop(env, text) || readStop(text).finding !== 'none'

/** Whether these words stop the session's work, and say no more. */
export const stopsWork = (env: ChannelsEnv, text: string, state: SessionState): boolean =>
  isListeningForStop(state) && (isBareStop(env, text) || readStop(text).finding === 'stop')

/** Whether the runtime has a use for these words that a quote beside them would spoil. */
function isControl(env: ChannelsEnv, { text, quote }: IncomingMessage, state: SessionState): boolean {
  if (stopsWork(env, text, state)) return true
  if (readTypedApproval(text)?.code ? state.recentCodes.length > 0 : noteCommandOf(text)) return true
  // A "yes" to a colleague is no consent to what the agent has announced.
  if (!quote?.own) return false
  const isChoice = state.questions.some(({ options }) => readAnswer(text, options).choice)
  return isChoice || (state.actions.length > 0 && isBareAssent(text))
}

/** A message's text for the session: the sender's own words, and below them what they point at, as `splitQuote` reads it. */
export function withQuote(env: ChannelsEnv, message: IncomingMessage, state: SessionState | undefined): string {
  const { text, quote } = message
  if (!quote || (state && isControl(env, message, state))) return text
  const { sentences: words, host } = env
  const author = quote.own
    ? words.ownAuthor
    : clipped(quote.author?.replace(/\s+/g, ' ') || words.unknownAuthor, AUTHOR_BYTES)
  const heading = fill(quote.forwarded ? words.forwarded : words.quoted, { author })
  const lines = quote.text.split(/\r\n|[\n\r\u2028\u2029]/).map((line) => `> ${line}`)
  // The quote gives way, so that it never has the message refused.
  const roomBytes = host.config.limits.textBytes - Buffer.byteLength(`${text}\n\n…`)
  const quoted = roomBytes > 0 ? clipped([heading, ...lines].join('\n'), roomBytes) : ''
  return [text, quoted].filter(Boolean).join('\n\n')
}

/** The text, and below it a line for each file that was left out, so that the agent knows what it has not seen. */
export const withOmissions = (text: string, omissions: readonly string[] = []): string =>
  [text, ...omissions.map((omission) => `[${omission}]`)].filter(Boolean).join('\n\n')
