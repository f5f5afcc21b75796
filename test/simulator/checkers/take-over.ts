import type { SessionEvent } from '../../../src/index.ts'
import { type Ledger, wasAccepted } from '../ledger.ts'
import { demand, type Outcome } from './outcome.ts'

/** What people do, and what a tool that was left to finish or the summarizer may still add. Anything else is the agent's. */
const WHILE_TAKEN_OVER: SessionEvent['type'][] = [
  'person_joined',
  'taken_over',
  'session_updated',
  'status_changed',
  'clock_jumped',
  'session_paused',
  'session_resumed',
  'allowance_revoked',
  'notice',
  'message_received',
  'message_edited',
  'message_withdrawn',
  'message_released',
  'batch_rechosen',
  'messages_handed_over',
  'wake_set',
  'wake_cancelled',
  'wake_came',
  'wake_told',
  'fork_opened',
  'verdict',
  'verdict_cancelled',
  'session_ended',
  'thread_moved_on',
  'output_written',
  'progress_reported',
  'run_ended',
  'action_sent_back',
  'action_settled',
  'action_returned_late',
  'summary_requested',
  'summary_written',
  'summary_failed',
]
/** A message that is being edited is handed over only after that, and stays in its batch until then. */
const WHILE_EDITED: SessionEvent['type'][] = [
  'editing_held',
  'editing_ended',
  'message_screened',
  'batch_extended',
  'batch_closed',
  'messages_held',
]

/** From a take-over's commit until it is given back, the agent says and starts nothing, and it answers none of it later. */
export function checkTakeOver({ ledger, world }: Outcome): void {
  checkWhoDidIt(ledger)
  for (const taken of ledger.eventsOf('taken_over')) {
    const given = ledger.eventsOf('given_back').find(({ seq }) => seq > taken.seq)
    const meanwhile = ledger.log
      .slice(taken.seq, given && given.seq - 1)
      .filter((event) => !wasTakenUnawares(ledger, taken, event))
    const isEdited = ledger.viewAt(taken.seq).messages.some(({ editingUntilAt }) => editingUntilAt)
    const allowed = isEdited ? [...WHILE_TAKEN_OVER, ...WHILE_EDITED] : WHILE_TAKEN_OVER
    for (const event of meanwhile) {
      // A person's pause comes back when that of a restore, which had covered it, is ended.
      const isUncovered = ledger.log[event.seq - 2]?.type === 'session_resumed'
      demand(
        event.type !== 'session_paused' || event.reason === 'restore' || isUncovered,
        `event ${event.seq} pauses a take-over`,
      )
      const isAgentsNotice =
        event.type === 'notice' &&
        !['taken_over', 'approval_help', 'paused', 'reopened', 'reminder'].includes(event.kind)
      demand(allowed.includes(event.type) && !isAgentsNotice, `event ${event.seq} came during a take-over`)
    }
    checkNothingIsLeft(ledger, taken.seq)
    checkUnanswered(ledger, taken, meanwhile)
    // Another server may begin a step before the news reaches it. The log takes nothing from that one.
    if (world.plan.isCluster) continue
    const [from, to] = [ledger.commitOf(taken).order, given ? ledger.commitOf(given).order : Number.POSITIVE_INFINITY]
    const call = ledger.steps.find(({ began }) => from < began.order && began.order < to)
    demand(!call, `the agent was called for ${call?.mark} during a take-over`)
  }
  checkNeed(ledger)
}

/** A tool on another server may take a message before the news reaches it, and the log must say that it did. */
function wasTakenUnawares(ledger: Ledger, taken: SessionEvent, event: SessionEvent): boolean {
  if (event.type !== 'action_took_input') return false
  const earlier = ledger.viewAt(taken.seq).messages.filter(({ id }) => event.messageIds.includes(id))
  return ledger.commitOf(event).process !== ledger.commitOf(taken).process && earlier.length === event.messageIds.length
}

function checkWhoDidIt(ledger: Ledger): void {
  for (const [type, move] of [
    ['taken_over', 'takeOver'],
    ['given_back', 'giveBack'],
  ] as const) {
    for (const { by, seq } of ledger.eventsOf(type)) {
      const didIt = ledger
        .heededOf(move)
        .some((input) => input.by.role === 'operator' && ledger.nameOf(input.by) === by)
      demand(didIt, `no operator did what event ${seq} says`)
    }
  }
  for (const { by, answered } of ledger.inputsOf('takeOver').filter(wasAccepted)) {
    const isRecorded = ledger
      .eventsOf('taken_over')
      .some((event) => event.by === ledger.nameOf(by) && ledger.commitOf(event).order < (answered?.order ?? 0))
    demand(isRecorded, `${by.name}'s take-over was confirmed before its commit`)
  }
}

/** Nothing that the agent had begun comes back to life once the session is given back. */
function checkNothingIsLeft(ledger: Ledger, takenSeq: number): void {
  const isEarlier = (items: { id: string; seq: number }[], id: string) =>
    items.some((item) => item.id === id && item.seq < takenSeq)
  const { turns, actions, questions } = ledger.view
  for (const event of ledger.log.slice(takenSeq)) {
    const goesOn =
      ((event.type === 'step_started' || event.type === 'addenda_added') && isEarlier(turns, event.turnId)) ||
      (event.type === 'action_started' && isEarlier(actions, event.actionId)) ||
      (event.type === 'question_answered' && isEarlier(questions, event.answer.questionId))
    demand(!goesOn, `event ${event.seq} goes on with work from before a take-over`)
  }
}

function checkUnanswered(ledger: Ledger, taken: SessionEvent, meanwhile: SessionEvent[]): void {
  const { steps, runs, view } = ledger
  const takenUnawares = ledger
    .eventsOf('action_took_input')
    .flatMap((event) => (event.seq > taken.seq && wasTakenUnawares(ledger, taken, event) ? event.messageIds : []))
  const said = meanwhile.flatMap((event) => (event.type === 'message_received' ? event.id : []))
  const handedOver = meanwhile.flatMap((event) => (event.type === 'messages_handed_over' ? event.ids : []))
  for (const { mark, messages } of [...steps, ...runs])
    demand(!messages.some(({ id }) => said.includes(id)), `${mark} got a message of a take-over`)
  for (const { id, state, turnId } of view.messages) {
    const isForPerson = said.includes(id) || (handedOver.includes(id) && !takenUnawares.includes(id))
    demand(
      !isForPerson || (!turnId && (state === 'delivered' || state === 'control')),
      `${id} is ${state} in ${turnId}`,
    )
  }
}

/** A participant who waits for a person needs somebody. */
function checkNeed({ view }: Ledger): void {
  const { takenOver, takeOverRequest, status, needsYou, messages, notices } = view
  if (status === 'concluded' || status === 'ended') return
  demand((status === 'taken_over') === (takenOver !== null), `the status is ${status}, unlike the floor`)
  demand(!takeOverRequest || needsYou, 'a request for a person needs nobody')
  const since = notices.findLast(({ kind }) => kind === 'taken_over')?.seq ?? 0
  const last = messages.findLast(({ control, seq }) => control === 'take_over' && seq > since)
  demand(!takenOver || last?.role !== 'participant' || needsYou, `${last?.id} waits for a person, and needs nobody`)
}
