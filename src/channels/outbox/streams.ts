import type { Commit } from '../../runtime/plugins/hooks.ts'
import { ANY_PARTICIPANT, Projection } from '../../view/audience/projection.ts'
import type { Channel } from '../channel.ts'
import { partKey, stepKey } from './entries.ts'

/** Shows the replies that are being written to the channels that stream. Nothing here is durable: the outbox follows. */
export class Streams {
  readonly #texts = new Map<string, string>()

  show(channel: Channel | undefined, { events, state }: Commit, restoredMs: number | undefined): void {
    if (!channel?.stream || !state.channel) return
    // Text can share its commit with the take-over that ends it.
    const silencedSeq = events.findLast(({ type }) => type === 'taken_over')?.seq ?? 0
    // A draft cannot wait to learn who reads its thread, so it has what all may read.
    for (const event of new Projection(ANY_PARTICIPANT, state).events(events)) {
      if (event.type === 'step_ended') this.#texts.delete(stepKey(state, event.stepId, restoredMs))
      if (event.type !== 'text_written' || event.seq < silencedSeq) continue
      const key = stepKey(state, event.stepId, restoredMs)
      const markdown = (this.#texts.get(key) ?? '').slice(0, event.offset) + event.text
      this.#texts.set(key, markdown)
      channel.stream({ key: partKey(key, channel.name, 0), to: state.channel.thread, markdown })
    }
  }
}
