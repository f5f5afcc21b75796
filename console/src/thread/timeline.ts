import {
  type ActionView,
  inLine,
  isUndelivered,
  type MessageView,
  type NoticeView,
  type QuestionView,
  type SessionView,
  type StepView,
  type TurnView,
} from 'turnwise/client'

import { failedUnannounced } from '../../../src/view/around-actions.ts'
import { isAtGate } from '../cards/action-wording.ts'
import { type SideAnswer, sideAnswerTo } from './outcome.ts'

/** One thing in the thread. `place` orders it, on the scale of the events' `seq`. */
export type ItemRow = { key: string; place: number; roundId?: string } & (
  | { kind: 'message'; item: MessageView; sideAnswer?: SideAnswer }
  | { kind: 'step'; item: StepView }
  | { kind: 'action'; item: ActionView }
  | { kind: 'question'; item: QuestionView }
  | { kind: 'notice'; item: NoticeView }
)

export interface TurnRow {
  kind: 'turn'
  key: string
  item: TurnView
  /** What the runtime said as it began, such as "Processing #3–#5". */
  announcement?: string
  /** In reading order: the main round, each parallel round whole, and last a gate, which must not be pushed out of sight. */
  itemRows: ItemRow[]
}

export type Row = ItemRow | TurnRow

/** How far ahead of its event a row is placed: what leads a step or an action, and what precedes only the text. */
const LEADING = 0.5
const BEFORE_TEXT = 0.25

/** A reply that a take-over cut off. The agent is not to have said it. */
const isDropped = ({ discardedBy }: StepView): boolean => discardedBy === 'take_over'

const isOnlyForStaff = ({ kind, item }: ItemRow): boolean =>
  kind === 'step' ? isDropped(item) : kind === 'action' && failedUnannounced(item)

const isAgents = ({ kind }: ItemRow): boolean => kind === 'step' || kind === 'action'

const isOpenGate = ({ kind, item }: ItemRow): boolean =>
  kind === 'notice' ? item.kind === 'undo' : kind === 'action' && isAtGate(item)

/** The thread in reading order, without the messages that still wait: those stay at its foot. */
export function timelineOf(view: SessionView, isStaff: boolean): Row[] {
  const itemRows = itemRowsOf(view)
    .filter((itemRow) => isStaff || !isOnlyForStaff(itemRow))
    .sort((a, b) => a.place - b.place)
  const announcements = new Map(
    view.notices
      .filter(({ kind }) => kind === 'processing')
      .reverse()
      .map(({ turnId, text }) => [turnId, text]),
  )
  const rows: Row[] = []
  let next = 0
  function takeBefore(place: number): ItemRow[] {
    const first = next
    while ((itemRows[next]?.place ?? place) < place) next++
    return itemRows.slice(first, next)
  }

  for (const [index, turn] of view.turns.entries()) {
    rows.push(...takeBefore(turn.steps[0] ? turn.steps[0].seq - BEFORE_TEXT : turn.seq))
    const span = takeBefore(view.turns[index + 1]?.seq ?? Number.POSITIVE_INFINITY)
    const main = span.filter(({ roundId }) => !roundId)
    const rounds = Map.groupBy(
      span.filter(({ roundId }) => roundId),
      ({ roundId }) => roundId,
    )
    const after = main.splice(
      main.findLastIndex(
        (itemRow) => isAgents(itemRow) || (itemRow.kind === 'question' && itemRow.item.turnId === turn.id),
      ) + 1,
    )
    const gateAt = main.findIndex(isOpenGate)
    const inside = main.toSpliced(gateAt < 0 ? main.length : gateAt, 0, ...[...rounds.values()].flat())
    if (inside.length > 0 || !turn.steps.some(isDropped))
      rows.push({ kind: 'turn', key: turn.id, item: turn, announcement: announcements.get(turn.id), itemRows: inside })
    rows.push(...after)
  }
  return [...rows, ...itemRows.slice(next)]
}

function itemRowsOf(view: SessionView): ItemRow[] {
  const steps = new Map(view.turns.flatMap((turn) => turn.steps).map((step) => [step.id, step]))
  const actions = new Map(view.actions.map((action) => [action.id, action]))

  function messageRow(item: MessageView): ItemRow {
    // A step's input comes before its text, also if it joined halfway, so that the reply is the last thing to read.
    const step = steps.get(item.stepId ?? '') ?? (item.state === 'withdrawn' ? stepAround(item) : undefined)
    const roundId = item.stepId ? step?.roundId : undefined
    return {
      kind: 'message',
      key: `message ${item.id}`,
      item,
      sideAnswer: sideAnswerTo(item, view),
      place: step ? step.seq - LEADING : item.placedSeq,
      roundId,
    }
  }

  function stepAround({ seq, at }: MessageView): StepView | undefined {
    const turn = view.turns.findLast((turn) => turn.seq < seq)
    return turn?.steps.findLast((step) => !step.roundId && step.seq < seq && (step.endedAt ?? at) >= at)
  }

  /** An agent that runs its own tools writes on in the same step, so what it has finished moves above its text. */
  function actionRow(item: ActionView): ItemRow {
    const step = item.permit && item.endedAt ? steps.get(item.stepId) : undefined
    return {
      kind: 'action',
      key: `action ${item.id}`,
      item,
      place: step ? step.seq - BEFORE_TEXT : item.seq,
      roundId: item.roundId,
    }
  }

  /** An action's card says what these would, and an undo notice leads its cards only while it is true. */
  function noticeRows(item: NoticeView): ItemRow[] {
    const itemRow = { kind: 'notice', key: `notice ${item.seq}`, item, place: item.seq } as const
    if (item.kind === 'processing' || item.kind === 'approval') return []
    if (item.kind !== 'undo' && item.kind !== 'running') return [itemRow]
    const state = item.kind === 'undo' ? 'undo_window' : 'running'
    const action = item.actionIds?.map((id) => actions.get(id)).find((action) => action?.state === state)
    if (!action) return []
    const latest = view.notices.findLast(
      ({ kind, actionIds }) => (kind === 'undo' || kind === 'running') && actionIds?.includes(action.id),
    )
    return latest === item ? [{ ...itemRow, place: action.seq - LEADING, roundId: action.roundId }] : []
  }

  return [
    ...view.messages
      .filter((message) => !isUndelivered(message))
      .sort(inLine)
      .map(messageRow),
    ...[...steps.values()].map(
      (item): ItemRow => ({ kind: 'step', key: `step ${item.id}`, item, place: item.seq, roundId: item.roundId }),
    ),
    ...view.actions.map(actionRow),
    ...view.questions.map(
      (item): ItemRow => ({
        kind: 'question',
        key: `question ${item.id}`,
        item,
        place: item.seq,
        roundId: steps.get(item.stepId ?? '')?.roundId,
      }),
    ),
    ...view.notices.flatMap(noticeRows),
  ]
}
