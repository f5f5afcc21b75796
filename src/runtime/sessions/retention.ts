import { causeOf } from '../../core/errors.ts'
import { toIso } from '../../core/time.ts'
import { openWakes } from '../../core/wakes/wakes.ts'
import type { ListQuery } from '../../stores/listing.ts'
import { repeat } from '../clock.ts'
import type { Plugin, PluginHost } from '../plugins/plugin.ts'
import { Unloadable } from './snapshots.ts'

const CHECK_EVERY_MS = 3_600_000
const PAGE_SIZE = 200

/** Erases sessions that have not changed for the retention period. One that is working, waits for somebody or has a wake stays. */
export function retentionPlugin(periodMs: number): Plugin {
  return {
    name: 'retention',
    start(host) {
      host.lead('retention', (signal) => {
        const sweep = (): Promise<void> =>
          eraseExpired(host, periodMs, signal).then(
            () => host.setProblem('retention', null),
            (error: unknown) =>
              void (
                signal.aborted || host.setProblem('retention', `Old sessions could not be erased: ${causeOf(error)}`)
              ),
          )
        signal.addEventListener(
          'abort',
          repeat(host.clock, Math.min(periodMs, CHECK_EVERY_MS), sweep, { background: true }),
        )
        return sweep()
      })
    },
  }
}

async function eraseExpired(
  { store, clock, runtime, state }: PluginHost,
  periodMs: number,
  signal: AbortSignal,
): Promise<void> {
  /** A session that cannot be opened cannot have changed either. */
  const changedAt = (id: string, listedAt: string): Promise<string | undefined> =>
    state(id).then(
      (found) => (found && openWakes(found).length === 0 ? found.updatedAt : undefined),
      (error: unknown) => (error instanceof Unloadable ? listedAt : Promise.reject(error)),
    )
  let after: ListQuery['after'] = { updatedAt: toIso(clock.now() - periodMs), id: '' }
  while (after && !signal.aborted) {
    const page = await store.list({ after, needsYou: false, limit: PAGE_SIZE })
    for (const { id, status, updatedAt } of page) {
      const isUntouched = status !== 'working' && !signal.aborted && (await changedAt(id, updatedAt)) === updatedAt
      if (isUntouched) await runtime.delete(id)
    }
    after = page.at(-1)
  }
}
