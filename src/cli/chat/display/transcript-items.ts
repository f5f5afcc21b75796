import {
  type ActionView,
  isUndelivered,
  type NoticeView,
  type SessionView,
  type StepView,
  type TurnView,
} from '../../../client/index.ts'
import type { TurnFiles } from '../../../core/events/forks.ts'
import { may } from '../../../core/people/rights.ts'
import { failedUnannounced, isTwin, twinsOutput } from '../../../view/around-actions.ts'
import { inLine } from '../../../view/reducers/messages.ts'
import { describeSentBack } from '../../../view/wording/actions.ts'
import { describeDue, describeWhen } from '../../../view/wording/wakes.ts'
import { plural } from '../../terminal/layout.ts'
import type { Tone } from '../../terminal/style.ts'
import type { Reader } from '../reader.ts'
import {
  actionRows,
  activityRows,
  answerRows,
  messageRows,
  noteRows,
  outputOf,
  questionRows,
  resultRows,
  verdictRows,
} from './cards.ts'
import { fileLines, skippedLines } from './files.ts'
import { replyRows, type TerminalPage } from './markdown.ts'

export type ItemKind = 'own_message' | 'message' | 'reply' | 'question' | 'action' | 'result' | 'note' | 'narration'

/** Something that has happened and will not change, so that it can be printed for good. */
export interface TranscriptItem {
  key: string
  /** The key of an item that need not be printed once this one is. */
  replaces?: string
  kind: ItemKind
  /** Where it goes among the others, on the scale of `seq`. */
  place(): number
  rows(page: TerminalPage): string[]
}

/** Notices that say in words what a terminal shows with its cards and its footer. */
const NARRATION = new Set<NoticeView['kind']>(['processing', 'running', 'approval'])
const NOTICE_TONES: Partial<Record<NoticeView['kind'], Tone>> = {
  failure: 'red',
  approval_help: 'yellow',
  paused: 'yellow',
  step_limit: 'yellow',
  take_over_requested: 'yellow',
  taken_over: 'cyan',
  given_back: 'cyan',
}
const FILES_LISTED = 5
/** A step's last result and its last words may share a place with what ends the turn, and go this far ahead of it. */
const BEFORE_ENDINGS = 0.1
const DISCARDED = {
  restart: 'That was discarded, to start over with your message.',
  retry: 'That was discarded, to try again.',
  take_over: 'An unfinished reply was dropped when a person took over.',
  paused: 'That was set aside until the session is resumed.',
  cut_off: 'That was cut off, and is discarded.',
}

/** Everything in a view but the text of its steps, which is printed piece by piece. */
export function* itemsOf(view: SessionView, reader: Reader): Generator<TranscriptItem> {
  const item = (
    key: string,
    kind: ItemKind,
    place: TranscriptItem['place'],
    rows: TranscriptItem['rows'],
  ): TranscriptItem => ({
    key,
    kind,
    place,
    rows,
  })

  for (const message of view.messages.toSorted(inLine)) {
    const { id, state, placedSeq } = message
    if (isUndelivered(message)) continue
    yield item(
      `${state} ${id}`,
      message.author === reader.name ? 'own_message' : 'message',
      () => placedSeq - 0.25,
      (page) => messageRows(message, reader, page),
    )
  }
  for (const { seq, at, kind, text, by } of view.notices) {
    const reason = kind === 'take_over_requested' && view.takeOverRequest?.at === at && view.takeOverRequest.reason
    const said = reason ? `${text}\nReason, for operators only: ${reason}` : text
    const rows: TranscriptItem['rows'] = (page) => noteRows(said, NOTICE_TONES[kind] ?? 'dim', page, by)
    yield item(`notice ${seq}`, NARRATION.has(kind) ? 'narration' : 'note', () => seq, rows)
  }
  for (const action of view.actions) {
    const { id, seq, endedAt, late } = action
    if (failedUnannounced(action) && !may(reader.person, 'read_internal')) continue
    yield* cardItems(view, action)
    if (!endedAt) continue
    yield item(
      `result ${id}`,
      'result',
      () => placeAt(view, endedAt, seq)() - (wasAwaited(action) ? 2 * BEFORE_ENDINGS : 0),
      (page) => resultRows(withOutput(view, action), page),
    )
    if (late) {
      const text = `It returned after all: ${action.description}`
      yield item(`late ${id}`, 'note', placeAt(view, endedAt, seq), (page) => noteRows(text, 'yellow', page))
    }
  }
  for (const question of view.questions) {
    const { id, seq, state, answer, deadlineAt } = question
    yield item(
      `question ${id}`,
      'question',
      () => seq,
      (page) => questionRows(question, reader, page),
    )
    const takeOver = view.notices.find((notice) => notice.kind === 'taken_over' && notice.seq > seq)
    const settledAt = answer?.at ?? (state === 'expired' ? deadlineAt : takeOver?.at) ?? view.updatedAt
    if (state !== 'open')
      yield item(`${state} ${id}`, 'result', placeAt(view, settledAt, seq), (page) => answerRows(question, page))
  }
  for (const turn of view.turns) {
    for (const step of turn.steps) {
      yield* stepItems(view, step)
      yield* wakeItems(step, reader)
    }
    if (turn.addendaText) yield addendaItem(view, turn)
    if (turn.changed) yield filesItem(view, turn, turn.changed)
  }
  yield* forkItems(view)
  const { verdict } = view
  if (verdict) {
    yield item(
      `verdict ${verdict.at}`,
      'note',
      () => view.seq + 1,
      (page) => verdictRows(verdict, page),
    )
  }
}

/** An agent that runs its own tools waits for each, and writes on in the same step. */
const wasAwaited = ({ permit, state }: ActionView): boolean =>
  permit === true && state !== 'interrupted' && state !== 'cancelled'

/** The view doesn't say where a step's text fell among its own tools. As in the console, it follows those that are over. */
export function placeOfText(view: SessionView, { id, seq }: StepView): number {
  const last = view.actions.findLast((action) => action.stepId === id && action.endedAt && wasAwaited(action))
  return last?.endedAt ? placeAt(view, last.endedAt, last.seq)() - BEFORE_ENDINGS : seq
}

const withOutput = (view: SessionView, action: ActionView): ActionView =>
  action.state === 'interrupted' && !outputOf(action) ? { ...action, liveOutput: twinsOutput(view, action) } : action

/** A printed card cannot change, so one that was sent back to its gate is printed anew, as it is now. */
function* cardItems({ notices }: SessionView, action: ActionView): Generator<TranscriptItem> {
  const { id, seq, announcedSeq, sentBack, gate, description, preview, proposedArgs } = action
  const first = `action ${id}`
  const rows: TranscriptItem['rows'] = (page) => actionRows(action, page)
  const why = proposedArgs === undefined && describeSentBack(action)
  if (!why) return yield { key: first, kind: 'action', place: () => seq, rows }
  const key = `${first} ${JSON.stringify([sentBack, gate, description, preview?.text])}`
  const place = (): number => announcedSeq ?? notices.at(-1)?.seq ?? seq
  yield { key, replaces: first, kind: 'action', place, rows }
  yield { key: `why ${key}`, kind: 'note', place, rows: (page) => noteRows(why, 'yellow', page) }
}

function* stepItems(
  view: SessionView,
  { id, seq, activities, state, discardedBy, text, endedAt }: StepView,
): Generator<TranscriptItem> {
  for (const activity of activities) {
    if (activity.state === 'running' && state === 'live') continue
    if (isTwin(view, id, activity)) continue
    const rows: TranscriptItem['rows'] = (page) => activityRows(activity, page)
    yield { key: `activity ${id} ${activity.id}`, kind: 'result', place: () => seq + 0.25, rows }
  }
  if (discardedBy && text && endedAt) {
    const rows: TranscriptItem['rows'] = (page) => noteRows(DISCARDED[discardedBy], 'dim', page)
    yield { key: `discarded ${id}`, kind: 'note', place: placeAt(view, endedAt, seq), rows }
  }
}

const note = (key: string, place: TranscriptItem['place'], text: string): TranscriptItem => ({
  key,
  kind: 'note',
  place,
  rows: (page) => noteRows(text, 'dim', page),
})

function* wakeItems(
  { id, seq, wakes = [], wakeChanges = [] }: StepView,
  { person }: Reader,
): Generator<TranscriptItem> {
  for (const wake of wakes) yield note(`woken ${id} ${wake.id}`, () => seq - 0.25, describeDue(wake))
  for (const { id: wakeId, set } of wakeChanges) {
    const text = set
      ? `${set.reminder ? 'Reminder' : 'Wake'} set for ${describeWhen(set, person.timeZone)}: ${set.note}`
      : 'A reminder was cancelled.'
    yield note(`wake ${id} ${wakeId}`, () => seq + 0.75, text)
  }
}

function filesItem(
  view: SessionView,
  { id, number, seq, steps, endedAt }: TurnView,
  changed: TurnFiles,
): TranscriptItem {
  const lines = [`${plural(changed.total, 'file')} changed: /changes ${number}`, ...fileLines(changed, FILES_LISTED)]
  const place = placeAt(view, endedAt ?? view.updatedAt, steps.at(-1)?.seq ?? seq)
  return note(`files ${id}`, place, lines.join('\n'))
}

function* forkItems({ seq, turns, messages, forkedFrom, forks, filesRestore }: SessionView): Generator<TranscriptItem> {
  const last = (): number => seq + 0.5
  if (forkedFrom) {
    const turn = turns.find(({ number }) => number >= forkedFrom.beforeTurn)
    const place = (): number => (messages.find(({ turnId }) => turnId === turn?.id && turn)?.placedSeq ?? seq + 1) - 0.5
    yield note('forked', place, `From here on this is a fork. The original: /open ${forkedFrom.sessionId}`)
  }
  for (const { sessionId, beforeTurn } of forks)
    yield note(`fork ${sessionId}`, last, `A fork goes another way from turn ${beforeTurn}: /open ${sessionId}`)
  if (!filesRestore) return
  const { undoId, total, isUndo, skipped } = filesRestore
  const restored = `${isUndo ? 'The restore was undone for' : 'Restored'} ${plural(total, 'file')}.`
  yield note(`restore ${undoId} ${isUndo}`, last, `${restored} /undo-restore takes that back.`)
  if (skipped) yield note(`skipped ${undoId}`, last, skippedLines(skipped).join('\n'))
}

function addendaItem(
  view: SessionView,
  { id, addendaText, steps, seq, endedAt = view.updatedAt }: TurnView,
): TranscriptItem {
  const text = addendaText.replace(/^\n+/, '')
  const place = placeAt(view, endedAt, steps.at(-1)?.seq ?? seq)
  return { key: `addenda ${id}`, kind: 'reply', place, rows: (page) => replyRows(text, 0, text.length, page) }
}

/** An ending has a time and no `seq`, so it goes before the first step, action or notice that is no earlier, or later message. */
function placeAt(view: SessionView, at: string, afterSeq: number): TranscriptItem['place'] {
  return () => {
    const steps = view.turns.flatMap((turn) => turn.steps.map(({ seq, startedAt }) => ({ seq, at: startedAt })))
    const proposals = view.actions.map(({ seq, proposedAt }) => ({ seq, at: proposedAt }))
    const later = [...steps, ...proposals, ...view.notices].filter((mark) => mark.seq > afterSeq && mark.at >= at)
    const said = view.messages.filter((message) => message.seq > afterSeq && message.at > at)
    return [...later, ...said].reduce((first, { seq }) => Math.min(first, seq), view.seq + 1) - 0.5
  }
}
