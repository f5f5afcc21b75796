import { type ChatPost, HOME } from '../chat-service.ts'
import type { Ledger, Moment } from '../ledger.ts'
import { SECRET } from '../people.ts'
import { demand, type Outcome, SENDING_DELAY_MS } from './outcome.ts'

/** A chat thread loses nothing in either direction, shows nothing twice or out of order, and nothing that is internal. */
export function checkChat(outcome: Outcome): void {
  const { ledger, chat } = outcome
  const thread = ledger.view.channel?.thread
  if (thread === undefined) return
  const posts = chat.posts.filter(({ to }) => to === thread)
  checkIncoming(outcome, thread, posts)
  checkPrivacy(ledger, posts)
  checkRate(outcome, thread)
  checkWindowsWereShown(ledger, posts)
  if (mayPostTwice(outcome)) return
  for (const to of [thread, HOME]) {
    const keys = chat.posts.flatMap((post) => (post.to === to ? post.key : []))
    demand(new Set(keys).size === keys.length, `a post is in ${to} twice`)
  }
  checkReplies(outcome, posts)
}

/**
 * Without keys, a post shows twice if its server freezes just as it sends and loses the lead, or if a wrong clock makes
 * the next server look for it before it has arrived.
 */
const mayPostTwice = ({ world }: Outcome): boolean =>
  !world.plan.chat?.hasKeys && ((world.plan.isCluster && world.hasSuffered('freeze')) || world.hasSuffered('jumpClock'))

/** Each message is in one session, however often it was delivered, or else its writer was told why not. */
function checkIncoming({ world: { ledgers, plan }, chat }: Outcome, thread: string, posts: ChatPost[]): void {
  const countIn = (sessions: Ledger[], messageId: string) =>
    sessions.filter(
      (each) => !each.origin && each.eventsOf('message_received').some(({ id, via }) => id === messageId && via),
    ).length
  // What is known of a thread's earlier sessions is erased with its latest.
  const hasForgotten = ledgers.deleted.some(({ view }) => view.channel?.thread === thread)
  // Two servers may disagree on whether an id is free, if a stranger's session is deleted from under it just then.
  const wasFreed = ({ sessionId, view }: Ledger) =>
    view.channel?.thread === thread && ledgers.deleted.some((other) => other.sessionId === sessionId)
  const mayRepeat = hasForgotten || (plan.isCluster && ledgers.current.some(wasFreed))
  let explanations = posts.filter(({ sessionId }) => sessionId === undefined).length
  for (const { id, acknowledged } of chat.messages.filter((message) => message.thread === thread)) {
    demand(acknowledged, `no server has taken ${id}`)
    const copies = countIn(ledgers.current, id)
    demand(copies <= 1 || mayRepeat, `${id} is in ${copies} sessions`)
    demand(copies + countIn(ledgers.deleted, id) > 0 || explanations-- > 0, `${id} was acknowledged, and is nowhere`)
  }
}

/** A long text comes in parts, which may split a word. */
function checkPrivacy(ledger: Ledger, posts: ChatPost[]): void {
  const texts = [...posts.flatMap(({ versions }) => versions), posts.map(({ versions }) => versions.at(-1)).join('')]
  // An operator who types a code when it approves nothing is only talking.
  const wasSaid = (words: string) =>
    ledger.view.messages.some(({ text, control }) => text === words && control !== 'approval')
  const codes = ledger.eventsOf('approval_requested').map(({ code }) => `approve ${code}`)
  const internal = [SECRET, ...codes.filter((code) => !wasSaid(code))]
  const leak = texts.find((text) => internal.some((words) => text.includes(words)))
  demand(leak === undefined, `a participant can read ${leak}`)
}

/** Each process keeps to the rate limit, and waits as long as it is asked to. */
function checkRate({ chat, world }: Outcome, thread: string): void {
  // A server that gets the lead back counts anew, and one that thaws sends all that it had let through.
  if (world.plan.isCluster || world.hasSuffered('freeze')) return
  const leastGapMs = (world.plan.chat?.gapMs ?? 0) - SENDING_DELAY_MS
  const writes = chat.writes.filter(({ to }) => to === thread)
  for (const [index, { sent, wait }] of writes.entries()) {
    const later = writes.slice(index + 1).flatMap((write) => (write.sent.process === sent.process ? write.sent.ms : []))
    const gapMs = (later[0] ?? Infinity) - sent.ms
    demand(gapMs >= leastGapMs, `two writes were only ${gapMs} ms apart`)
    const isTooSoon = wait && later.some((ms) => wait.fromMs + SENDING_DELAY_MS < ms && ms < wait.untilMs)
    demand(!isTooSoon, 'a write was sent while the service had asked for a wait')
  }
}

function checkWindowsWereShown(ledger: Ledger, posts: ChatPost[]): void {
  for (const started of ledger.eventsOf('undo_window_started')) {
    const opened = ledger.showingsOf(started.actionIds[0] ?? '').findLast(({ seq }) => seq < started.seq) ?? started
    const [from, until] = [ledger.commitOf(opened), ledger.commitOf(started)]
    const wasShown = posts.some(
      ({ card, posted }) => card?.kind === 'undo' && from.ms <= posted.ms && posted.order < until.order,
    )
    demand(wasShown, `the window at ${started.seq} began before its card was in the thread`)
  }
}

/** What the agent really wrote in each finished step is in the thread, once and whole. */
function checkReplies({ ledger, world }: Outcome, posts: ChatPost[]): void {
  const shown = posts
    .filter(({ card, isRemoved, sessionId }) => !card && !isRemoved && sessionId === ledger.sessionId)
    .map(({ versions }) => versions.at(-1))
    .join('')
  const lastTakeOverSeq = ledger.eventsOf('taken_over').at(-1)?.seq ?? 0
  const hasDrafts = posts.some(({ card, versions }) => !card && versions.length > 1)
  const wasDrafted = (mark: string, ended: Moment) =>
    world.plan.chat?.drafts === 'edit' &&
    posts.some(({ versions, posted }) => versions[0]?.includes(mark) && posted.order < ended.order)
  let lastPlace = -1
  for (const { stepId, state, seq } of ledger.eventsOf('step_ended')) {
    const { mark, text } = ledger.callOf(stepId) ?? {}
    if (mark === undefined || text === undefined) continue
    const place = shown.indexOf(mark)
    demand(place === shown.lastIndexOf(mark), `the reply ${mark} is in the thread twice`)
    if (state !== 'done') {
      demand(place < 0 || world.plan.chat?.drafts === 'edit', `${mark} was ${state}, and is in the thread`)
      continue
    }
    // A take-over or a deletion drops what is still in the outbox.
    if (seq < lastTakeOverSeq || ledger.erased) continue
    demand(place >= 0, `the reply ${mark} is not in the thread`)
    // A draft takes its place in the thread before its step ends, and other posts may come between its parts.
    if (hasDrafts || wasDrafted(mark, ledger.commitOf({ seq }))) continue
    demand(shown.startsWith(text, place), `the reply ${mark} is not whole`)
    demand(place > lastPlace, `the reply ${mark} has overtaken an earlier one`)
    lastPlace = place
  }
}
