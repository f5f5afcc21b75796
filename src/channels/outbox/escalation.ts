import { nextActiveMs } from '../active-hours.ts'
import type { Channel } from '../channel.ts'
import { isPermanent } from '../channel-error.ts'
import type { Hub, Placement } from '../hub.ts'
import { type Standing, standingOf } from '../lookup.ts'
import { isStaff, readerOfThread } from '../readers.ts'
import { openActions } from '../showings.ts'
import type { Subject } from '../subjects.ts'
import { confirmQuestion, postCard } from './card-posts.ts'
import type { Courier } from './courier.ts'
import { waitFrom } from './delays.ts'
import { type Entry, partKey } from './entries.ts'

/** The rest after every channel has failed. */
const ROUND_PAUSE_MS = 60_000

const routeOf = ({ route }: Hub, { kind }: Subject): readonly Channel[] =>
  route.filter(({ silent }) => kind === 'question' || !silent)

/** The channel whose turn it is. After the last one has failed too, the first is tried again. */
export function channelFor(hub: Hub, { fallbacks = 0 }: Entry, subject: Subject): Channel | undefined {
  const route = routeOf(hub, subject)
  return route[fallbacks % route.length]
}

/** When whatever would notify may next go out. It is never stored, so a change of hours or zone applies at once. */
export function notifyFromMs({ host }: Hub, timeZone: string): number {
  return nextActiveMs(host.clock.now(), host.config.questions.activeHours, timeZone)
}

function isDue(subject: Subject, standing: Standing): boolean {
  const { question, request, pause } = standing
  if (question) return question.state === 'open' && !question.sent
  const lasting = request ?? pause
  return lasting ? !lasting.end : openActions(subject, standing).length > 0
}

/** Whether an operator has this card already, in a conversation of their own. */
async function hasReachedOperator(hub: Hub, { key, subject }: Placement): Promise<boolean> {
  if (subject.kind !== 'approval' && subject.kind !== 'pause') return false
  for (const card of (await hub.placements.get(subject.ids[0] ?? ''))?.cards ?? []) {
    if (!card.posted || card.key === key || card.subject.seq !== subject.seq) continue
    if (subject.kind === 'approval' || card.inHome) return true
    if (isStaff(await readerOfThread(hub, hub.channel(card.channel), card.to))) return true
  }
  return false
}

/** Posts a card to a channel's home, unless it has been settled or has reached somebody. */
export async function escalate(courier: Courier, entry: Entry, subject: Subject): Promise<void> {
  const { hub } = courier
  const channel = channelFor(hub, entry, subject)
  if (channel?.home === undefined) return
  const standing = await standingOf(hub.host, subject)
  const { question } = standing
  if (!isDue(subject, standing)) return

  const placement = {
    key: partKey(entry.key, channel.name, 0),
    channel: channel.name,
    to: channel.home,
    atMs: entry.atMs,
    subject,
    inHome: true,
  }
  if (await hasReachedOperator(hub, placement)) return
  // A script's question is not the agent's, so a take-over leaves it open.
  const isWanted = async (): Promise<boolean> => question?.asker !== undefined || !(await hub.isTakenOverSince(entry))
  const posted = await postCard(courier, placement, standing, isWanted)
  if (posted && question) await confirmQuestion(hub, placement)
}

/** Moves on to the next channel once this one has kept failing. Undefined while this one deserves another try. */
export function fallBack(hub: Hub, entry: Entry, subject: Subject, error: unknown): Entry | undefined {
  const { failures = 0, fallbacks = 0 } = entry
  const { length } = routeOf(hub, subject)
  if (length < 2 || !(isPermanent(error) || failures >= hub.host.config.questions.attempts)) return undefined
  const startsOver = (fallbacks + 1) % length === 0
  const wait = waitFrom(hub.host.clock.now(), startsOver ? ROUND_PAUSE_MS : 0)
  return { ...entry, fallbacks: fallbacks + 1, failures: 0, ...wait }
}
