import type { HistoryEntry } from '../../../src/index.ts'
import { differenceOf } from '../difference.ts'
import { historyOf, KeptHistory } from '../internals.ts'
import type { Ledger } from '../ledger.ts'
import { demand, type Outcome } from './outcome.ts'

const wasHeard = ({ state }: HistoryEntry & { type: 'message' }): boolean =>
  state === 'delivered' || state === 'taken_over'

/** The messages that reached the agent or a person in its place, which is all that the simulator's summarizer notes. */
export const heardIn = (history: readonly HistoryEntry[]): string =>
  history.map((entry) => (entry.type === 'message' && wasHeard(entry) ? `${entry.id} ` : '')).join('')

/** A kept history is the one that the whole log gives, and a summary with the turns after it misses nothing. */
export function checkHistory({ ledger }: Outcome): void {
  checkKept(ledger)
  const history = historyOf(ledger.view)
  const whole = heardIn(history)
  for (const { id, state, control } of ledger.view.messages) {
    const entries = history.filter((entry) => entry.type === 'message' && entry.id === id)
    demand(state !== 'delivered' || entries.length === 1, `${id} is in the history ${entries.length} times`)
    demand(control !== 'internal' || entries.length === 0, `the internal note ${id} is in the history`)
  }
  for (const { recalled, mark } of ledger.steps)
    demand(whole.startsWith(recalled ?? ''), `step ${mark} recalled "${recalled}" of "${whole}"`)
  for (const { text, throughTurn } of ledger.eventsOf('summary_written')) {
    const next = ledger.view.turns.find(({ number }) => number > throughTurn)?.seq ?? 0
    const isBefore = (id: string) => ledger.view.messages.some((each) => each.id === id && each.placedSeq < next)
    const covered = heardIn(history.filter((entry) => entry.type === 'message' && isBefore(entry.id)))
    demand(text === `:${covered}`, `the summary through turn ${throughTurn} is "${text}", not "${covered}"`)
  }
}

function checkKept(ledger: Ledger): void {
  let kept = new KeptHistory(ledger.viewAt(0))
  for (const event of ledger.log) {
    if (!kept.add([event])) kept = new KeptHistory(ledger.viewAt(event.seq))
    if (event.type !== 'step_started' && event.type !== 'step_took_input') continue
    const difference = differenceOf(kept.read(1, event.stepId), historyOf(ledger.viewAt(event.seq), event.stepId))
    demand(!difference, `at event ${event.seq} the kept history${difference}`)
  }
}
