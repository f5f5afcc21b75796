import { type HistoryEntry, historyOf } from '../../../src/view/history.ts'
import { KeptHistory } from '../../../src/view/kept-history.ts'
import { emptyView, reduceView } from '../../../src/view/reduce.ts'
import { demand, type Ledger } from '../ledger.ts'
import type { Outcome } from '../simulate.ts'

/** The delivered messages, which is all that the simulator's summarizer notes. */
export const deliveredIn = (history: readonly HistoryEntry[]): string =>
  history.map((entry) => (entry.type === 'message' && entry.state === 'delivered' ? `${entry.id} ` : '')).join('')

/** A kept history is the one that the whole log gives, and a summary with the turns after it misses nothing. */
export function checkHistory({ ledger }: Outcome): void {
  checkKept(ledger)
  const whole = deliveredIn(historyOf(ledger.view))
  for (const { recalled, mark } of ledger.steps)
    demand(whole.startsWith(recalled ?? ''), `step ${mark} recalled "${recalled}" of "${whole}"`)
  for (const { text, throughTurn } of ledger.eventsOf('summary_written')) {
    const covered = deliveredIn(historyOf(ledger.view).filter(({ turn = 0 }) => turn <= throughTurn))
    demand(text === `:${covered}`, `the summary through turn ${throughTurn} is "${text}", not "${covered}"`)
  }
}

function checkKept({ sessionId, log }: Ledger): void {
  let view = emptyView(sessionId)
  let kept = new KeptHistory(view)
  for (const event of log) {
    view = reduceView(view, [event])
    if (!kept.add([event])) kept = new KeptHistory(view)
    if (event.type !== 'step_started' && event.type !== 'step_took_input') continue
    const [mine, rebuilt] = [kept.read(1, event.stepId), historyOf(view, event.stepId)].map((each) =>
      JSON.stringify(each),
    )
    demand(mine === rebuilt, `at event ${event.seq} the kept history is ${mine}, not ${rebuilt}`)
  }
}
