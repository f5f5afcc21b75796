import { isDeepStrictEqual } from 'node:util'
import { hasCode } from '../../core/errors.ts'
import { present } from '../../core/invariants.ts'
import { isSamePerson, nameIn } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import { asJson } from '../../stores/store.ts'
import type { ChannelsEnv } from '../env.ts'
import { isClosed, threadState } from '../extension/index.ts'
import { type Conversation, keyOf, threadKey } from '../records.ts'

/** How many of a conversation's sessions are searched for a message that is delivered again. */
const SESSIONS_KEPT = 20

export interface Address {
  channel: string
  thread: string
}

interface SessionChain {
  sessionIds: string[]
  /** Those of them that are closed, and don't say yet where the conversation goes on. */
  leaving: string[]
}

export const isBoundTo = (state: SessionState, { channel, thread }: Address): boolean =>
  state.channel?.name === channel && state.channel.thread === thread

export const takesMessagesFrom = (state: SessionState, address: Address): boolean =>
  isBoundTo(state, address) && !isClosed(state) && threadState.of(state).successorId === null

/**
 * A conversation's sessions, up to one that takes messages or doesn't exist yet. Their ids follow from each other, so
 * servers agree on them. Anybody may have opened a session under such an id, and it is then passed over.
 */
export async function sessionsUntilOpen(
  { host }: ChannelsEnv,
  address: Address,
  known?: Conversation,
): Promise<SessionChain> {
  const idAfter = (text: string): string => `${address.channel}-${keyOf(text).slice(0, 16)}`
  const earlier = known?.sessionIds.slice(0, -1) ?? []
  const leaving = new Set<string>()
  for (let id = known?.sessionIds.at(-1) ?? idAfter(address.thread); ; ) {
    const state = await host.state(id)
    if (!state || takesMessagesFrom(state, address)) {
      const sessionIds = [...earlier, id].slice(-SESSIONS_KEPT)
      return { sessionIds, leaving: sessionIds.filter((each) => leaving.has(each)) }
    }
    const isOurs = isBoundTo(state, address)
    const movedTo = isOurs ? threadState.of(state).successorId : null
    if (isOurs) earlier.push(id)
    if (isOurs && movedTo === null) leaving.add(id)
    // A crash in the middle of a restart must not strand the reminders that its successor was to get.
    if (isOurs && state.ended?.reminders.length && id === known?.sessionIds.at(-1)) await host.runtime.restart(id)
    const restarted = isOurs && state.ended?.successorId ? await host.state(state.ended.successorId) : undefined
    id = movedTo ?? (restarted && isBoundTo(restarted, address) ? restarted.id : idAfter(id))
  }
}

/** Commits where the conversation goes on, so that reopening or restarting a session cannot set two servers apart. */
export async function moveOn({ host }: ChannelsEnv, { sessionIds, leaving }: SessionChain): Promise<void> {
  for (const id of leaving) {
    const successorId = present(sessionIds[sessionIds.indexOf(id) + 1], 'the session after a closed one')
    await host.dispatch(id, { type: 'move_thread_on', successorId }).catch((error: unknown) => {
      if (!hasCode(error, 'not_found')) throw error
    })
  }
}

/** The one of the conversation's sessions that has this message, and the `seq` of its event. */
export async function findMessage(
  { host }: ChannelsEnv,
  address: Address,
  { sessionIds }: Pick<Conversation, 'sessionIds'>,
  id: string,
): Promise<{ state: SessionState; seq: number } | undefined> {
  for (const sessionId of sessionIds) {
    const seq = await host.store.findMessage(sessionId, id)
    const state = seq && (await host.state(sessionId))
    if (state && isBoundTo(state, address)) return { state, seq }
  }
  return undefined
}

/** Notes who has written, and to which session. It comes before the message, whose replies need to know their reader. */
export async function noteWriter(
  env: ChannelsEnv,
  { channel, thread }: Address,
  known: Conversation | undefined,
  { sessionIds, writer, account }: { sessionIds: string[]; writer: Person; account?: Person },
): Promise<void> {
  const { writers = [], people } = known ?? {}
  const isKnown = writers.some((other) => isSamePerson(other, writer))
  const next = { sessionIds, writers: isKnown ? writers : [...writers, writer], account, people }
  if (!isDeepStrictEqual(asJson(next), known))
    await env.conversations.put(threadKey(channel, thread), next, sessionIds.at(-1))
}

/** Whether the person who has this name in the session has written in its thread. */
export function hasWritten({ writers = [], people = [] }: Conversation, state: SessionState, name: string): boolean {
  if (writers.some((writer) => nameIn(state, writer) === name)) return true
  return people.includes(name) && state.authors.some((author) => author.name === name)
}
