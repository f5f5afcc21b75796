import { nameIn } from '../core/people/people.ts'
import type { SessionState } from '../core/state/index.ts'
import type { Person } from '../core/vocabulary.ts'
import type { Hub } from './hub.ts'

/** Releases what the event `seq` held: this person's own messages, or if there are none, the others' if they may. */
export async function sendOn({ host }: Hub, state: SessionState, seq: number, by: Person): Promise<void> {
  const held = state.held.filter((each) => each.seq === seq).map(({ message }) => message)
  const own = held.filter(({ author }) => author === nameIn(state, by))
  for (const [first, ...rest] of Map.groupBy(own.length > 0 ? own : held, ({ author }) => author).values()) {
    const alongWith = rest.map(({ id }) => id)
    if (first) await host.dispatch(state.id, { type: 'release', by, messageId: first.id, alongWith })
  }
}
