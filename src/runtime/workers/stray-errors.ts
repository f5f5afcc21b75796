import { causeOf } from '../../core/errors.ts'
import { capText } from '../agent/output.ts'
import { traceOf } from '../log.ts'
import { hostOf } from '../plugins/host.ts'
import type { Runtime } from '../runtime.ts'
import { beginAttributing, currentWorker } from './attribution.ts'

const LONGEST_CAUSE = 300

/**
 * Keeps the process running when something throws or rejects with nobody to catch it, until the returned function is
 * called. Each is logged and shown as a problem. A throw also ends the step or the tool that set it up, if that still runs.
 */
export function containStrayErrors(runtime: Runtime): () => void {
  const { log, problems } = hostOf(runtime)
  beginAttributing()

  function report(error: unknown, what: string): string {
    const sessionId = currentWorker()?.sessionId
    const cause = capText(causeOf(error), LONGEST_CAUSE)
    const whose = sessionId === undefined ? 'Code outside any turn' : `The agent's code in the session "${sessionId}"`
    log.error({ sessionId, ...traceOf(error) }, `Code ${what}.`)
    problems.showPassing(sessionId === undefined ? 'uncaught' : 'agent', `${whose} ${what}: ${cause}`)
    return cause
  }
  function onThrow(error: unknown): void {
    const cause = report(error, 'threw an error that nothing caught')
    currentWorker()?.failOnStray(cause)
  }
  // A promise that nobody waits for holds nothing up, so its step may well succeed.
  const onRejection = (error: unknown): unknown => report(error, 'rejected a promise that nobody was waiting for')

  process.on('uncaughtException', onThrow).on('unhandledRejection', onRejection)
  return () => void process.off('uncaughtException', onThrow).off('unhandledRejection', onRejection)
}
