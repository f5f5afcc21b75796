import { refuse } from '../../core/errors.ts'
import type { SessionState } from '../../core/state/index.ts'
import { toMs } from '../../core/time.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { SessionEvent } from '../../extended-core.ts'
import type { PluginHost } from '../../runtime/plugins/plugin.ts'
import { readView } from '../../runtime/reading/reading.ts'
import { Projection } from '../../view/audience/projection.ts'
import type { MessageView, SessionView } from '../../view/types.ts'

// What a session's log holds, as one reader gets it.

const CHUNK = 64

export const stateOf = async (host: PluginHost, sessionId: string): Promise<SessionState> =>
  (await host.state(sessionId)) ?? refuse('not_found', `There is no session "${sessionId}".`)

/** Looks at the latest turns first, and further back only if it must. */
export async function viewWith(
  { logs }: PluginHost,
  state: SessionState,
  reader: Person,
  isEnough: (view: SessionView) => boolean,
): Promise<SessionView> {
  for (let turns = 2; ; turns *= 16) {
    const view = await readView(logs, state, { turns }, reader)
    if (isEnough(view) || view.earlier === null) return view
  }
}

export async function* eventsAfter(
  { store }: PluginHost,
  state: SessionState,
  seq: number,
  reader: Person,
): AsyncIterable<SessionEvent> {
  const projection = new Projection(reader, state)
  for (let after = seq; after < state.seq; after += CHUNK)
    yield* projection.events(await store.read(state.id, after, CHUNK))
}

export async function eventAt(
  { store }: PluginHost,
  state: SessionState,
  seq: number,
  reader: Person,
): Promise<SessionEvent | undefined> {
  const [event] = seq > 0 ? await store.read(state.id, seq - 1, 1) : []
  return event && new Projection(reader, state).event(event)
}

/** A message as it reads now, after any edit. */
export async function messageOf(
  host: PluginHost,
  state: SessionState,
  messageId: string,
  reader: Person,
): Promise<MessageView | undefined> {
  const isMeant = ({ id }: MessageView): boolean => id === messageId
  return (await viewWith(host, state, reader, ({ messages }) => messages.some(isMeant))).messages.find(isMeant)
}

async function* backwardsFrom(
  { store }: PluginHost,
  state: SessionState,
  seq: number,
  reader: Person,
): AsyncIterable<SessionEvent> {
  const projection = new Projection(reader, state)
  for (let end = seq; end > 0; end -= CHUNK) {
    const after = Math.max(0, end - CHUNK)
    yield* projection.events(await store.read(state.id, after, end - after)).toReversed()
  }
}

/** The text of the step that ended with this event, and its turn. */
export async function textOfStep(
  host: PluginHost,
  state: SessionState,
  { seq, stepId }: { seq: number; stepId: string },
  reader: Person,
): Promise<{ text: string; turnId?: string }> {
  const pieces: SessionEvent<'text_written'>[] = []
  let turnId: string | undefined
  for await (const event of backwardsFrom(host, state, seq, reader)) {
    if (event.type === 'text_written' && event.stepId === stepId && !event.thought) pieces.push(event)
    if (event.type !== 'step_started' || event.stepId !== stepId) continue
    turnId = event.turnId
    break
  }
  return { text: pieces.reduceRight((whole, { offset, text }) => whole.slice(0, offset) + text, ''), turnId }
}

/** The numbers of the messages in the batch that closed with this event. */
export async function numbersOfBatch(
  host: PluginHost,
  state: SessionState,
  { seq, batchId }: SessionEvent<'batch_closed'>,
  reader: Person,
): Promise<number[]> {
  const numbers: number[] = []
  let earliestMs: number | undefined
  for await (const event of backwardsFrom(host, state, seq, reader)) {
    if (earliestMs !== undefined && toMs(event.at) < earliestMs) break
    if (event.type === 'clock_jumped' && earliestMs !== undefined) earliestMs -= event.byMs
    if (!('batchId' in event) || event.batchId !== batchId) continue
    earliestMs ??= event.seq < seq ? toMs(event.at) - host.config.batch.maxWaitMs : undefined
    if (event.type === 'message_received') numbers.push(event.number)
  }
  return numbers.reverse()
}
