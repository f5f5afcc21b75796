import { isDeepStrictEqual } from 'node:util'
import type { ActionView, MessageView } from '../../../src/client/index.ts'
import type { Json, SessionEvent, SessionView } from '../../../src/index.ts'
import type { Ledger } from '../ledger.ts'
import { demand, type Outcome } from './outcome.ts'

/** An approval belongs to operators: a participant's remark neither ends it, nor waits for it, nor is passed over by it. */
export function checkMeanwhile({ ledger }: Outcome): void {
  for (const request of ledger.eventsOf('approval_requested')) {
    const action = ledger.view.actions.find(({ id }) => id === request.actionId) as ActionView
    const isLater = ({ actionId, seq }: { actionId: string; seq: number }) =>
      actionId === action.id && seq > request.seq
    // Once it is sent back it is a proposal again, until it is put to operators anew.
    const sentBack = ledger.eventsOf('action_sent_back').find(isLater)
    if (!sentBack) checkEnding(ledger, action)
    if (action.permit) continue
    checkNotRepeated(ledger, action)
    const start = ledger.eventsOf('action_started').find(isLater)
    if (start && start.seq < (sentBack?.seq ?? Infinity)) checkRemarksWereRead(ledger, request, start)
  }
  for (const view of [ledger.leftAlone ?? ledger.view, ledger.view]) checkRemarksAreAnswered(ledger, view)
}

type Call = { tool: string; args: Json }

const asProposed = ({ tool, args, proposedArgs = args }: ActionView): Call => ({ tool, args: proposedArgs })

function checkEnding(ledger: Ledger, action: ActionView): void {
  const { id, state, stepId, seq, settledBy, permit } = action
  demand(!ledger.isParticipant(settledBy) || permit, `${id} is ${state} by a participant's word`)
  const settled = ledger.eventsOf('action_settled').find(({ actionId }) => actionId === id)
  if (!settled || permit || settledBy !== undefined) return
  const sameCommit = ledger.log.filter((event) => ledger.commitOf(event) === ledger.commitOf(settled))
  if (state === 'cancelled') {
    const wasStopped = sameCommit.some((event) => event.type === 'turn_ended' && event.state === 'stopped')
    const lostItsLeader = ledger.view.actions.some(
      (other) => other.stepId === stepId && other.seq < seq && other.state !== 'done',
    )
    demand(wasStopped || lostItsLeader, `${id} was cancelled, and nobody called it off`)
  }
  if (state !== 'superseded') return
  const step = sameCommit.filter((event) => event.type === 'step_ended').findLast((event) => event.seq < settled.seq)
  const { withdrawnIds = [], proposed = [] } = (step && ledger.callOf(step.stepId)) ?? {}
  const isRepeated = proposed.some((call) => isDeepStrictEqual(call, asProposed(action)))
  const isReplaced = !isRepeated && proposed.some(({ tool }) => tool === action.tool)
  demand(withdrawnIds.includes(id) || isReplaced, `${id} was superseded, and the agent had not taken it back`)
}

/** A step that proposes a waiting call again only wants to keep it, even if an operator has refused it meanwhile. */
function checkNotRepeated(ledger: Ledger, action: ActionView): void {
  const { waitingIds = [], withdrawnIds = [] } = ledger.callOf(action.stepId) ?? {}
  const original = ledger.view.actions.find(
    (other) =>
      waitingIds.includes(other.id) &&
      !withdrawnIds.includes(other.id) &&
      other.state !== 'cancelled' &&
      isDeepStrictEqual(asProposed(other), asProposed(action)),
  )
  demand(!original, `${action.id} asks again for the approval of ${original?.id}`)
}

/** What the participant whose turn it is has said, other than on the side. */
function remarksIn(ledger: Ledger, { turns, messages }: SessionView): MessageView[] {
  const turn = turns.at(-1)
  if (!turn || !ledger.isParticipant(turn.startedBy)) return []
  const hasFailed = ledger.eventsOf('round_failed').some(({ roundId }) => roundId === turn.id)
  return messages.filter(
    ({ author, whileBusy }) =>
      !hasFailed && author === turn.startedBy && whileBusy !== 'queue' && whileBusy !== 'parallel',
  )
}

const isWaiting = ({ state }: MessageView): boolean => state === 'batching' || state === 'queued'

function checkRemarksWereRead(ledger: Ledger, request: SessionEvent, start: SessionEvent<'action_started'>): void {
  const view = ledger.viewAt(start.seq - 1)
  const mainSteps = view.turns.at(-1)?.steps.filter(({ roundId }) => !roundId) ?? []
  for (const remark of remarksIn(ledger, view)) {
    const { id, state, placedSeq, actionId } = remark
    demand(!isWaiting(remark), `${start.actionId} started before ${id} was read`)
    if (state !== 'delivered' || placedSeq < request.seq) continue
    demand(!actionId, `${id} went to a tool, so ${start.actionId} started before the agent had read it`)
    // A step that fails has had its chance: an approval is not the agent's to lose. A later one that was discarded is
    // not taken again once the turn's steps have run out.
    const since = mainSteps.slice(mainSteps.findIndex((step) => step.id === remark.stepId))
    const last = since.findLast((step) => step.state !== 'discarded')?.state
    demand(last === 'done' || last === 'failed', `${start.actionId} started while the agent was reading ${id}`)
  }
}

function checkRemarksAreAnswered(ledger: Ledger, view: SessionView): void {
  const open = view.actions.filter(({ endedAt }) => !endedAt)
  // A step that waits at a permit is busy, and a window that waits for a channel is judged against first.
  if (open.some(({ permit, waitsFor }) => permit || waitsFor)) return
  if (!open.some(({ state }) => state === 'awaiting_approval')) return
  const remarks = remarksIn(ledger, view)
  const given = view.turns.flatMap(({ steps }) =>
    steps.flatMap(({ answers }) => answers.map((each) => each.questionId)),
  )
  // A fork drops the answers that were waiting.
  const ownIds = ledger
    .eventsOf('question_answered')
    .flatMap((event) => (ledger.isOwn(ledger.commitOf(event)) ? event.answer.questionId : []))
  const answered = view.questions.filter(
    ({ id, state }) => remarks.length > 0 && state === 'answered' && ownIds.includes(id),
  )
  const unread = remarks.find(isWaiting) ?? answered.find(({ id }) => !given.includes(id))
  demand(!unread, `${unread?.id} has to wait for an approval`)
}
