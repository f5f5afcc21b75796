import { type Logger, traceOf } from '../runtime/log.ts'

/** Ctrl+C reaches us twice under npm, so a repeated signal is ignored. `limitMs` bounds the wait instead. */
export function onShutdown(limitMs: number, logger: Logger, shutDown: () => Promise<void>): void {
  let hasBegun = false
  function giveUp(fields: object): void {
    logger.error(fields, 'The shutdown did not finish. The next start takes up what was left.')
    process.exit(1)
  }
  function begin(): void {
    if (hasBegun) return
    hasBegun = true
    setTimeout(giveUp, Math.min(limitMs, 2 ** 31 - 1), { limitMs })
    shutDown().then(
      () => process.exit(0),
      (error: unknown) => giveUp(traceOf(error)),
    )
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, begin)
  // A server that `turnwise chat` started goes with it, even if that is killed.
  process.on('disconnect', begin)
  if (process.connected === false) begin()
}
