import { causeOf } from '../core/errors.ts'
import type { Plugin, PluginHost } from '../runtime/plugins/plugin.ts'
import { type Indexer, indexerOf } from './indexer.ts'

/** Long enough for a turn to be indexed in one go, and short enough that a search has little to catch up with. */
const PASS_AFTER_MS = 1000
const RETRY_AFTER_MS = 30_000
/** From this rate of commits on, turns come first: the indexer rests this many times as long as it has worked. */
const BUSY_COMMITS_PER_MS = 0.2
const BUSY_REST_FACTOR = 60
const RATE_WINDOW_MS = 250
const LONGEST_REST_MS = 10_000

/** Keeps the search index up to date in the background. A commit costs no more than its being counted. */
export function searchPlugin(): Plugin {
  let indexer: Indexer | undefined
  let commits = 0
  let onCommit: (() => void) | undefined

  async function follow(host: PluginHost, indexer: Indexer, signal: AbortSignal): Promise<void> {
    const { clock, store } = host
    let since = { atMs: clock.elapsed(), commits }
    let wokeMs = since.atMs
    let isBusy = false

    async function rest(forMs: number): Promise<boolean> {
      await untilAborted(signal, (wake) => clock.after(forMs, wake, { background: true }))
      wokeMs = clock.elapsed()
      isBusy = commits - since.commits > BUSY_COMMITS_PER_MS * Math.max(wokeMs - since.atMs, RATE_WINDOW_MS)
      if (wokeMs - since.atMs >= RATE_WINDOW_MS) since = { atMs: wokeMs, commits }
      return !signal.aborted
    }
    const restAfterSlice = (): Promise<boolean> =>
      rest(isBusy ? Math.min(LONGEST_REST_MS, BUSY_REST_FACTOR * (clock.elapsed() - wokeMs)) : 0)

    while (await rest(PASS_AFTER_MS)) {
      const commitsBefore = commits
      try {
        await indexer.catchUp(restAfterSlice)
        host.setProblem('search', null)
      } catch (error) {
        if (!signal.aborted) host.setProblem('search', `The search index cannot be updated: ${causeOf(error)}`)
        await rest(RETRY_AFTER_MS)
        continue
      }
      if (isBusy) await restAfterSlice()
      // Other processes commit too, so in a cluster it goes on looking.
      if (store.cluster || commits > commitsBefore) continue
      await untilAborted(signal, (wake) => {
        onCommit = wake
        return () => {
          onCommit = undefined
        }
      })
      since = { atMs: clock.elapsed(), commits }
    }
  }

  return {
    name: 'search',
    start(host) {
      indexer = indexerOf(host)
      host.lead('search', (signal) => indexer && follow(host, indexer, signal))
    },
    committed() {
      commits++
      onCommit?.()
    },
    close: async () => void (await indexer?.idle()),
  }
}

/** Resolves when `wait` calls back or the signal aborts. `wait` gives the function that calls it off. */
function untilAborted(signal: AbortSignal, wait: (wake: () => void) => () => void): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve()
    const wake = (): void => {
      cancel()
      signal.removeEventListener('abort', wake)
      resolve()
    }
    const cancel = wait(wake)
    signal.addEventListener('abort', wake)
  })
}
