import type { SessionEvent } from '../core/events/index.ts'
import { toMs } from '../core/time.ts'
import type { PluginHost } from '../runtime/plugin.ts'
import type { ActionView, QuestionView, SessionView } from '../view/types.ts'
import type { Subject } from './hub.ts'

const CHUNK = 64

/** A subject as it stands now. */
export interface Standing {
  view: SessionView
  question?: QuestionView
  actions: ActionView[]
}

/** Looks at the latest turns first, and further back only if it must. */
export async function standingOf({ runtime }: PluginHost, { sessionId, ids }: Subject): Promise<Standing> {
  for (let turns = 2; ; turns *= 16) {
    const view = await runtime.view(sessionId, { turns })
    const question = view.questions.find(({ id }) => ids.includes(id))
    const actions = view.actions.filter(({ id }) => ids.includes(id))
    if (question || actions.length === ids.length || view.earlier === null) return { view, question, actions }
  }
}

async function* backwardsFrom({ store }: PluginHost, sessionId: string, seq: number): AsyncIterable<SessionEvent> {
  for (let end = seq; end > 0; end -= CHUNK) {
    const after = Math.max(0, end - CHUNK)
    yield* (await store.read(sessionId, after, end - after)).reverse()
  }
}

/** The text of the step that ended at `seq`. */
export async function textOfStep(host: PluginHost, sessionId: string, seq: number, stepId: string): Promise<string> {
  const pieces: SessionEvent<'text_written'>[] = []
  for await (const event of backwardsFrom(host, sessionId, seq)) {
    if (event.type === 'step_started' && event.stepId === stepId) break
    if (event.type === 'text_written' && event.stepId === stepId && !event.thought) pieces.push(event)
  }
  return pieces.reduceRight((whole, { offset, text }) => whole.slice(0, offset) + text, '')
}

/** The numbers of the messages in the batch that closed at `seq`. */
export async function numbersOfBatch(
  host: PluginHost,
  sessionId: string,
  seq: number,
  batchId: string,
): Promise<number[]> {
  const numbers: number[] = []
  let earliestMs: number | undefined
  for await (const event of backwardsFrom(host, sessionId, seq)) {
    if (toMs(event.at) < (earliestMs ?? 0)) break
    if (!('batchId' in event) || event.batchId !== batchId) continue
    earliestMs ??= event.seq < seq ? toMs(event.at) - host.config.batch.maxWaitMs : undefined
    if (event.type === 'message_received') numbers.push(event.number)
  }
  return numbers.reverse()
}
