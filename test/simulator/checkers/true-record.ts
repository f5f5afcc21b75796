import type { ActionView } from '../../../src/client/index.ts'
import type { SessionEvent } from '../../../src/index.ts'
import type { Ledger } from '../ledger.ts'
import { demand, type Outcome } from './outcome.ts'

/** The record is append-only and true, and says "may have taken effect" where that is all that is known. */
export async function checkTrueRecord({ ledger, world, runtime }: Outcome): Promise<void> {
  const { log, view } = ledger
  demand(
    log.every(({ seq }, index) => seq === index + 1),
    'the log has a gap',
  )
  if (world.plan.isReadBack)
    demand(
      JSON.stringify(await runtime.log(ledger.sessionId)) === JSON.stringify(log),
      'the log is not what was appended',
    )

  const results = ledger.eventsOf('action_settled')
  demand(new Set(results.map(({ actionId }) => actionId)).size === results.length, 'an action has two results')
  for (const action of view.actions) checkAction(ledger, action, world.faults.length === 0 && !world.plan.isCluster)
  for (const { actionId, state } of ledger.steps.flatMap((step) => step.results)) {
    demand(
      view.actions.find(({ id }) => id === actionId)?.state === state,
      `the agent was told ${state} of ${actionId}, unlike the record`,
    )
  }

  for (const { id, state, text } of view.turns.flatMap(({ steps }) => steps)) {
    const call = ledger.steps.find(({ mark }) => text.startsWith(mark))
    demand(text === '' || call?.text.startsWith(text), `${id} shows text that the agent didn't write`)
    demand(
      state !== 'done' || (call?.ending === 'returned' && call.text === text),
      `${id} is done, and the agent wasn't`,
    )
  }
  for (const { id, startedBy, steps } of view.turns) {
    const told = steps.flatMap((step) => ledger.callOf(step.id)?.person ?? [])
    demand(
      told.every((person) => ledger.nameOf(person) === startedBy),
      `a step of ${id} was told that it is somebody else's turn`,
    )
  }
  const verdicts = ledger.inputsOf('conclude').filter(({ by }) => by.role === 'operator')
  demand(ledger.eventsOf('verdict').length <= verdicts.length, 'there is a verdict that no operator gave')
  for (const verdict of ledger.eventsOf('verdict')) checkVerdict(ledger, verdict)
}

/** It cites every tool that ran before it, as that really ended, and what it cuts short doesn't pass for stopped. */
function checkVerdict(ledger: Ledger, verdict: SessionEvent<'verdict'>): void {
  const { actions } = ledger.viewAt(verdict.seq)
  for (const { id, state, proposedArgs } of actions) {
    const run = ledger.runs.find(({ actionId }) => actionId === id)
    const cited = verdict.evidence.find((item) => 'actionId' in item && item.actionId === id)
    if (!run) continue
    demand(cited && 'state' in cited && cited.state === state, `the verdict doesn't cite ${id} as ${state}`)
    demand(
      cited.editedTo === (proposedArgs === undefined ? undefined : JSON.stringify(run.args)),
      `${id} is cited as another call`,
    )
  }
  // A verdict that could not be stored holds as a stop.
  const wasStopped =
    ledger.heededOf('stop', 'typeStop', 'guessStop', 'redirect', 'resend').length > 0 ||
    ledger.heededOf('conclude').some(({ held }) => held)
  const blamed = actions.find(({ reason }) => reason?.startsWith('A person stopped'))
  demand(wasStopped || !blamed, `${blamed?.id} is said to have been stopped, and nobody stopped anything`)
}

function checkAction(ledger: Ledger, action: ActionView, wasFaultless: boolean): void {
  const { id, state, output, reason, late, permit, endedAt } = action
  const runs = ledger.runs.filter(({ actionId }) => actionId === id)
  const hasRun = runs.length > 0 || ledger.permits.some(({ description }) => description === action.description)
  if (!endedAt) return
  if (state === 'interrupted')
    demand(reason?.includes('may have taken effect'), `${id} was interrupted, and doesn't say what that means`)
  else if (state === 'done')
    demand(
      permit || runs.some(({ mark, ending }) => ending === 'returned' && String(output).includes(mark)),
      `${id} is done, and its tool wasn't`,
    )
  else if (state === 'failed')
    demand(
      !hasRun || runs.some(({ ending, fault }) => ending === 'threw' && fault !== 'unknown'),
      `${id} failed, and its tool didn't`,
    )
  else demand(!hasRun, `${id} is ${state}, and it ran`)

  const turn = ledger.view.turns.find((each) => each.id === action.turnId)
  // The agent needs no telling of what it took back itself.
  const isNews = !permit && state !== 'suggested' && !reason?.startsWith('The agent took it back')
  const isOwed = turn?.state === 'done' && !ledger.wasCutShort(turn.id) && isNews
  demand(
    !isOwed || ledger.steps.some(({ results }) => results.some(({ actionId }) => actionId === id)),
    `no step got the result of ${id}`,
  )

  const [only, another] = runs
  if (state === 'failed' && only?.fault === 'failed' && !another)
    demand(String(output).includes(only.mark), `${id} failed, and its output is lost`)
  if (!wasFaultless || state !== 'interrupted' || !only || another || only.ending !== 'returned' || !only.wasAborted)
    return
  demand(late || !ledger.isOwn(only.began), `the tool of ${id} returned after all, and that is not recorded`)
}
