import { type Fault, UNDO_WINDOW_MS } from '../plan.ts'
import { COMMIT_DELAY_MS, demand, LONGEST_STALL_MS, NEWS_DELAY_MS, type Outcome } from './outcome.ts'

const STALLING: Fault[] = ['failCommits', 'freeze', 'disconnect', 'loseAnswer', 'shutdown']

/** Whatever the clock is set to, a window that nothing holds up is over once its time has passed. */
export function checkWindows({ ledger, world }: Outcome): void {
  const slackMs = 2 * COMMIT_DELAY_MS + (world.plan.isCluster ? NEWS_DELAY_MS : 0)
  for (const opened of [...ledger.eventsOf('undo_window_opened'), ...ledger.eventsOf('undo_window_started')]) {
    for (const id of opened.dueAt ? opened.actionIds : []) {
      const next = ledger.log
        .slice(opened.seq)
        .filter(({ type }) => type !== 'notice')
        .find(
          (event) =>
            ('actionId' in event && event.actionId === id) || ('actionIds' in event && event.actionIds?.includes(id)),
        )
      if (!next) continue
      const [from, to] = [ledger.commitOf(opened), ledger.commitOf(next)]
      const wasStalled = world.faults.some(
        ({ fault, struck }) => STALLING.includes(fault) && from.ms - LONGEST_STALL_MS < struck.ms && struck.ms <= to.ms,
      )
      if (wasStalled || from.process !== to.process) continue
      demand(to.ms - from.ms <= UNDO_WINDOW_MS + slackMs, `the window of ${id} lasted ${to.ms - from.ms} ms`)
    }
  }
}
