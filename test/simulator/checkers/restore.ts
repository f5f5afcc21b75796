import { demand, type Outcome } from './outcome.ts'

/** What was open in a backup may have gone on since, so none of it runs, and nothing else until an operator says so. */
export function checkRestore({ ledger }: Outcome): void {
  for (const { restored, seq } of ledger.restores) {
    const { actions, turns, batches } = ledger.viewAt(seq)
    const open = actions.filter(({ endedAt }) => !endedAt)
    for (const { id } of open) {
      const run = ledger.runs.find(({ actionId, began }) => actionId === id && began.order > restored.order)
      demand(!run, `${id} was waiting in the backup, and ran after the restore`)
      const state = ledger.view.actions.find((action) => action.id === id)?.state
      demand(state === 'interrupted', `${id} was waiting in the backup, and is ${state}`)
    }
    if (open.length === 0 && batches.length === 0 && turns.at(-1)?.state !== 'live') continue
    const resumed = ledger
      .heededOf('resume', 'retry', 'takeOver', 'conclude')
      .find(({ by, issued }) => by.role === 'operator' && issued.order > restored.order)
    const call = [...ledger.steps, ...ledger.runs].find(
      ({ began }) => restored.order < began.order && began.order < (resumed?.issued.order ?? Infinity),
    )
    demand(!call, `${call?.mark} began after a restore, before any operator had resumed`)
  }
}
