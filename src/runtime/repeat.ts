import type { Clock } from './clock.ts'

/** Runs a task again and again, with a pause after each run, until the returned function is called. It must not reject. */
export function repeat(
  clock: Clock,
  pauseMs: number,
  task: () => Promise<void>,
  options?: { background?: boolean },
): () => void {
  let cancel: (() => void) | undefined
  function schedule(): void {
    cancel = clock.after(
      pauseMs,
      () => {
        void task().then(() => cancel && schedule())
      },
      options,
    )
  }
  schedule()
  return () => {
    cancel?.()
    cancel = undefined
  }
}
