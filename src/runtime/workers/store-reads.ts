import { hasCode } from '../../core/errors.ts'
import { type Clock, sleep } from '../clock.ts'
import { type Logger, traceOf } from '../log.ts'
import { STORE_RETRY_MS } from '../sessions/resubmitter.ts'
import type { Worker } from './worker.ts'

/** Reads what a worker needs. A failing store is waited out, as it is for commits, for as long as the worker runs. */
export async function readPatiently<Value>(
  { clock, log }: { clock: Clock; log: Logger },
  worker: Worker,
  read: () => Promise<Value>,
): Promise<Value> {
  for (;;) {
    try {
      return await read()
    } catch (error) {
      if (!worker.isRunning || hasCode(error, 'not_found')) throw error
      log.warn(
        { sessionId: worker.sessionId, ...traceOf(error) },
        'The store could not be read. It will be tried again.',
      )
    }
    await sleep(clock, STORE_RETRY_MS, worker.signal)
    worker.signal.throwIfAborted()
  }
}
