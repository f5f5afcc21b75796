import { nextActiveMs } from '../active-hours.ts'
import { type CardFacts, factsOf } from '../cards/facts.ts'
import { openActions } from '../cards/showings.ts'
import type { CardSubject } from '../cards/subjects.ts'
import type { Channel } from '../channel.ts'
import { isPermanent } from '../channel-error.ts'
import type { ChannelsEnv } from '../env.ts'
import type { Placement } from '../records.ts'
import { isStaff, readerOfThread } from '../sessions/readers.ts'
import type { OutboxAttempt } from './attempt.ts'
import { confirmQuestion, postCard } from './card-posts.ts'
import { waitFrom } from './delays.ts'
import { type OutboxEntry, partKey } from './entries.ts'

/** The rest after every channel has failed. */
const ROUND_PAUSE_MS = 60_000

const routeOf = ({ route }: ChannelsEnv, { kind }: CardSubject): readonly Channel[] =>
  route.filter(({ silent }) => kind === 'question' || !silent)

/** The channel whose turn it is. After the last one has failed too, the first is tried again. */
export function channelFor(
  env: ChannelsEnv,
  { fallbacks = 0 }: OutboxEntry,
  subject: CardSubject,
): Channel | undefined {
  const route = routeOf(env, subject)
  return route[fallbacks % route.length]
}

/** When whatever would notify may next go out. It is never stored, so a change of hours or zone applies at once. */
export function notifyFromMs({ host }: ChannelsEnv, timeZone: string): number {
  return nextActiveMs(host.clock.now(), host.config.questions.activeHours, timeZone)
}

function isDue(subject: CardSubject, facts: CardFacts): boolean {
  const { question, request, pause } = facts
  if (question) return question.state === 'open' && !question.sent
  const lasting = request ?? pause
  return lasting ? !lasting.end : openActions(subject, facts).length > 0
}

/** Whether an operator has this card already, in a conversation of their own. */
async function hasReachedOperator(env: ChannelsEnv, { key, subject }: Placement): Promise<boolean> {
  if (subject.kind !== 'approval' && subject.kind !== 'pause') return false
  for (const card of (await env.placements.get(subject.ids[0]))?.cards ?? []) {
    if (!card.posted || card.key === key || card.subject.seq !== subject.seq) continue
    if (subject.kind === 'approval' || card.inHome) return true
    if (isStaff(await readerOfThread(env, env.channel(card.channel), card.to))) return true
  }
  return false
}

/** Posts a card to a channel's home, unless it has been settled or has reached somebody. */
export async function escalate(attempt: OutboxAttempt, entry: OutboxEntry, subject: CardSubject): Promise<void> {
  const { env } = attempt
  const channel = channelFor(env, entry, subject)
  if (channel?.home === undefined) return
  const facts = await factsOf(env.host, subject)
  const { question } = facts
  if (!isDue(subject, facts)) return

  const placement = {
    key: partKey(entry.key, channel.name, 0),
    channel: channel.name,
    to: channel.home,
    atMs: entry.atMs,
    subject,
    inHome: true,
  }
  if (await hasReachedOperator(env, placement)) return
  // A script's question is not the agent's, so a take-over leaves it open.
  const isWanted = async (): Promise<boolean> => question?.asker !== undefined || !(await env.isTakenOverSince(entry))
  const posted = await postCard(attempt, placement, facts, isWanted)
  if (posted && question) await confirmQuestion(env, placement)
}

/** Moves on to the next channel once this one has kept failing. Undefined while this one deserves another try. */
export function fallBack(
  env: ChannelsEnv,
  entry: OutboxEntry,
  subject: CardSubject,
  error: unknown,
): OutboxEntry | undefined {
  const { failures = 0, fallbacks = 0 } = entry
  const { length } = routeOf(env, subject)
  if (length < 2 || !(isPermanent(error) || failures >= env.host.config.questions.attempts)) return undefined
  const startsOver = (fallbacks + 1) % length === 0
  const wait = waitFrom(env.host.clock.now(), startsOver ? ROUND_PAUSE_MS : 0)
  return { ...entry, fallbacks: fallbacks + 1, failures: 0, ...wait }
}
