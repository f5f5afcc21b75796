import type { MessageEvents } from '../../core/events/messages.ts'
import { mayOpen, openingOf } from '../../core/events/opening.ts'
import type { Route } from '../../core/vocabulary.ts'
import { addressed } from '../attachment-urls.ts'
import type { Reducers, ViewDraft } from '../draft.ts'
import type { BatchView, Fate, MessageView } from '../types.ts'

const FATES: Record<Route, Fate> = {
  queue: 'queued',
  extend: 'joined',
  correction: 'joined',
  restart: 'restarted',
  parallel: 'alongside',
}

export const isUndelivered = ({ state }: MessageView): boolean => state === 'batching' || state === 'queued'

/** Whether it can still be edited or withdrawn. */
export const isAmendable = (message: MessageView): boolean => isUndelivered(message) || message.state === 'held'

const placeOf = ({ place, number }: MessageView): number => place ?? number

/** Sorts messages into the order in which they are delivered. */
export const inLine = (a: MessageView, b: MessageView): number => placeOf(a) - placeOf(b)

function firstWaiting(draft: ViewDraft): number {
  const { items } = draft.messages
  for (let message = items[draft.waitingFrom]; message && !isUndelivered(message); )
    message = items[++draft.waitingFrom]
  return draft.waitingFrom
}

function changeBatchMessages(draft: ViewDraft, batchIds: readonly string[], change: Partial<MessageView>): void {
  const isMember = (message: MessageView): boolean =>
    isUndelivered(message) && batchIds.some((id) => id === message.batchId)
  draft.messages.changeWhere(isMember, () => change, firstWaiting(draft))
}

function timeBatch(draft: ViewDraft, batch: BatchView): void {
  draft.batches.replace([...draft.batches.items.filter(({ id }) => id !== batch.id), batch])
}

function dropEmptyBatches(draft: ViewDraft): void {
  const waiting = draft.messages.items.slice(firstWaiting(draft)).filter(isUndelivered)
  draft.batches.replace(draft.batches.items.filter(({ id }) => waiting.some(({ batchId }) => batchId === id)))
}

/** The messages that can give the session its opening, if they have text. */
export const mayGiveOpening = ({ state, control }: MessageView): boolean => state !== 'withdrawn' && mayOpen(control)

function openingIn({ messages }: ViewDraft): string | null {
  const first = messages.items.find((message) => mayGiveOpening(message) && openingOf(message.text) !== null)
  return first ? openingOf(first.text) : null
}

/** Makes a change to messages, which the opening follows. One from before the view's window stays. */
export function withOpening(draft: ViewDraft, change: () => void): void {
  const isInView = openingIn(draft) === draft.header.opening
  change()
  if (isInView) draft.header.opening = openingIn(draft)
}

export function takeOut(draft: ViewDraft, ids: readonly string[], change: Partial<MessageView>): void {
  for (const id of ids)
    draft.messages.change(id, () => ({ ...change, batchId: undefined, fate: undefined, editingUntilAt: undefined }))
  dropEmptyBatches(draft)
}

/** A message that joins a batch shares whatever fate that batch already has. */
function fateOfBatch({ batches, messages }: ViewDraft, batchId: string | undefined): Fate | undefined {
  if (!batches.items.some(({ id }) => id === batchId)) return undefined
  return messages.items.findLast((message) => message.batchId === batchId)?.fate
}

export function deliver(
  draft: ViewDraft,
  ids: readonly string[] | undefined,
  to: { seq: number; turnId?: string; stepId?: string; actionId?: string },
): void {
  if (!ids) return
  const { seq, turnId, stepId, actionId } = to
  for (const id of ids)
    draft.messages.change(id, () => ({ state: 'delivered', placedSeq: seq, turnId, stepId, actionId }))
  if (turnId) draft.turns.change(turnId, ({ messageIds }) => ({ messageIds: [...messageIds, ...ids] }))
}

export const messageReducers: Reducers<MessageEvents> = {
  message_received(draft, event) {
    const { id, number, author, role, text, at, seq, batchId, dueAt, whileBusy, control } = event
    const state = control === 'take_over' ? 'delivered' : control ? 'control' : 'batching'
    const fate = fateOfBatch(draft, batchId)
    draft.messages.add({
      id,
      number,
      author,
      role,
      relayedBy: event.relayedBy,
      text,
      attachments: addressed(draft.header.id, event),
      at,
      seq,
      placedSeq: seq,
      state,
      batchId,
      whileBusy,
      control,
      screening: event.screening,
      fate,
    })
    if (mayOpen(control)) draft.header.opening ??= openingOf(text)
    if (batchId && dueAt) timeBatch(draft, { id: batchId, author, restartedAt: at, dueAt })
  },
  message_screened(draft, { id, finding, basis, control, seq }) {
    draft.messages.change(id, () => ({ screening: { finding, basis } }))
    if (control) withOpening(draft, () => takeOut(draft, [id], { state: 'control', control, placedSeq: seq }))
  },
  message_edited: (draft, { id, text }) =>
    withOpening(draft, () => draft.messages.change(id, () => ({ text, edited: true }))),
  editing_held: (draft, { id, lapsesAt }) => draft.messages.change(id, () => ({ editingUntilAt: lapsesAt })),
  editing_ended: (draft, { id }) => draft.messages.change(id, () => ({ editingUntilAt: undefined })),
  message_withdrawn: (draft, { id }) => withOpening(draft, () => takeOut(draft, [id], { state: 'withdrawn' })),
  messages_held: (draft, { ids, seq }) => takeOut(draft, ids, { state: 'held', placedSeq: seq }),
  message_released(draft, { message, role, batchId, seq, at }) {
    const released = {
      state: 'batching',
      batchId,
      placedSeq: seq,
      whileBusy: undefined,
      place: undefined,
      fate: fateOfBatch(draft, batchId),
    } as const
    draft.messages.change(message.id, () => released)
    if (!draft.messages.items.some(({ id }) => id === message.id)) {
      const added = { ...message, attachments: addressed(draft.header.id, message), role, seq, ...released }
      draft.messages.replace([...draft.messages.items, added].sort((a, b) => a.number - b.number))
    }
    draft.waitingFrom = 0
    timeBatch(draft, { id: batchId, author: message.author, restartedAt: at, dueAt: at })
  },
  batch_extended: (draft, { batchId, dueAt, at }) => draft.batches.change(batchId, () => ({ dueAt, restartedAt: at })),
  batch_closed(draft, { batchId }) {
    changeBatchMessages(draft, [batchId], { state: 'queued' })
    draft.batches.replace(draft.batches.items.filter(({ id }) => id !== batchId))
  },
  batch_redirected(draft, { batchId, mergedIds }) {
    changeBatchMessages(draft, [batchId, ...mergedIds], {
      state: 'batching',
      batchId,
      whileBusy: undefined,
      fate: undefined,
    })
    dropEmptyBatches(draft)
  },
  batch_rechosen: (draft, { batchId, whileBusy }) =>
    changeBatchMessages(draft, [batchId], { whileBusy, fate: undefined }),
  batch_routed: (draft, { batchId, route }) => changeBatchMessages(draft, [batchId], { fate: FATES[route] }),
  queue_reordered(draft, { places }) {
    const ids = new Set(places.map(({ id }) => id))
    // Some of them may be from before the view's window.
    const shown = draft.messages.items.filter(({ id }) => ids.has(id)).sort(inLine)
    const shownIds = new Set(shown.map(({ id }) => id))
    const line = shown.map(placeOf)
    for (const [index, { id, batchId }] of places.filter(({ id }) => shownIds.has(id)).entries())
      draft.messages.change(id, () => ({ batchId, place: line[index] }))
  },
  batch_judged(draft, { findings }) {
    for (const finding of findings)
      draft.actions.change(finding.actionId, (action) => ({ findings: [...action.findings, finding] }))
  },
}
