import type { SessionState } from '../state/index.ts'
import type { Batch, Editing } from '../state/messages.ts'
import { toMs } from '../time.ts'
import type { Author, Message, Role, Strategy } from '../vocabulary.ts'
import { changeById, changeWhere, type Folds, NO_CHANGE, type Patch, type Stamp, takeMessages } from './fold.ts'
import { isAside, type MessageEvents } from './messages.ts'
import { addOpener, dropOpeners, editOpener, mayOpen } from './opening.ts'
import { afterPersonSpoke } from './wakes.ts'

const byNumber = (a: Message, b: Message): number => a.number - b.number

function changeBatch(state: SessionState, id: string, change: (batch: Batch) => Partial<Batch>): Patch {
  return { batches: changeById(state.batches, id, change) }
}

function changeEditing({ batches }: SessionState, id: string, change: (held?: Editing) => Editing[]): Patch {
  return {
    batches: changeWhere(
      batches,
      ({ messages }) => messages.some((message) => message.id === id),
      ({ editing }) => ({
        editing: [...editing.filter((held) => held.id !== id), ...change(editing.find((held) => held.id === id))],
      }),
    ),
  }
}

interface Placement extends Stamp {
  batchId: string
  role: Role
  dueAt?: string
  whileBusy?: Strategy
  unscreened?: true
}

/** Puts a message into the named batch, opening that batch if it is new. */
function place(state: SessionState, message: Message, placement: Placement): Pick<SessionState, 'batches' | 'counts'> {
  const { batchId, role, seq, at, dueAt = at, whileBusy } = placement
  const dueMs = toMs(dueAt)
  const unscreened = placement.unscreened ? [message.id] : []
  if (state.batches.some((batch) => batch.id === batchId)) {
    const batches = changeById(state.batches, batchId, (batch) => ({
      messages: [...batch.messages, message].sort(byNumber),
      quietMs: dueMs,
      dueMs,
      whileBusy: sharedChoice(batch.whileBusy, whileBusy ?? null),
      unscreened: [...batch.unscreened, ...unscreened],
      cleared: [],
      revision: batch.revision + 1,
    }))
    return { batches, counts: state.counts }
  }
  const batch: Batch = {
    id: batchId,
    author: message.author,
    role,
    messages: [message],
    sinceSeq: seq,
    openedMs: toMs(at),
    quietMs: dueMs,
    dueMs,
    open: true,
    whileBusy: whileBusy ?? null,
    route: null,
    redirect: false,
    unscreened,
    editing: [],
    cleared: [],
    revision: 0,
  }
  return { batches: [...state.batches, batch], counts: { ...state.counts, batches: state.counts.batches + 1 } }
}

function sharedChoice(earlier: Strategy | null, later: Strategy | null): Strategy | null {
  if (isAside(earlier) !== isAside(later)) return isAside(later) ? earlier : later
  return later ?? earlier
}

function withAuthor({ people, authors }: SessionState, author: Author): Author[] {
  const isThem = ({ name, role }: Author): boolean => name === author.name && role === author.role
  return authors.some(isThem) || people.some(isThem) ? authors : [...authors, author]
}

export const messageFolds: Folds<MessageEvents> = {
  message_received(state, event) {
    const { id, number, author, role, text, attachments = [], at, batchId, control } = event
    const message = { id, number, author, text, attachments, at }
    const { batches, counts } = batchId ? place(state, message, { ...event, batchId }) : state
    return {
      batches,
      counts: { ...counts, messages: number },
      wakes: afterPersonSpoke(state.wakes),
      begun: state.begun || control !== 'internal',
      authors: withAuthor(state, { name: author, role }),
      awaitsPerson: control === 'take_over' ? role === 'participant' : state.awaitsPerson,
      ...(mayOpen(control) && addOpener(state, id, text)),
    }
  },
  message_screened: (state, { id, control }) => ({
    batches: control
      ? takeMessages(state.batches, [id]).batches
      : state.batches.map((batch) => ({ ...batch, unscreened: batch.unscreened.filter((other) => other !== id) })),
    ...(!mayOpen(control) && dropOpeners(state, [id])),
  }),
  message_edited: (state, { id, text }) => ({
    batches: changeWhere(
      state.batches,
      (batch) => batch.messages.some((message) => message.id === id),
      (batch) => ({
        messages: changeById(batch.messages, id, () => ({ text })),
        cleared: [],
        revision: batch.revision + 1,
      }),
    ),
    held: changeWhere(
      state.held,
      ({ message }) => message.id === id,
      ({ message }) => ({ message: { ...message, text } }),
    ),
    ...editOpener(state, id, text),
  }),
  editing_held: (state, { id, lapsesAt, at }) =>
    changeEditing(state, id, (held) => [{ id, sinceMs: held?.sinceMs ?? toMs(at), untilMs: toMs(lapsesAt) }]),
  editing_ended: (state, { id }) => changeEditing(state, id, () => []),
  message_withdrawn: (state, { id }) => ({
    batches: takeMessages(state.batches, [id]).batches,
    held: state.held.filter(({ message }) => message.id !== id),
    ...dropOpeners(state, [id]),
  }),
  messages_held(state, { ids, seq }) {
    const wanted = new Set(ids)
    const held = state.batches.flatMap(({ messages, role }) =>
      messages.filter(({ id }) => wanted.has(id)).map((message) => ({ message, role, seq })),
    )
    return { batches: takeMessages(state.batches, ids).batches, held: [...state.held, ...held] }
  },
  message_released: (state, event) => ({
    ...place(state, event.message, event),
    held: state.held.filter(({ message }) => message.id !== event.message.id),
  }),
  batch_extended: (state, { batchId, dueAt }) => changeBatch(state, batchId, () => ({ dueMs: toMs(dueAt) })),
  batch_closed: (state, { batchId }) => changeBatch(state, batchId, () => ({ open: false })),
  batch_redirected(state, { batchId, mergedIds }) {
    const parts = state.batches.filter(({ id }) => id === batchId || mergedIds.includes(id))
    const batch = parts.find(({ id }) => id === batchId)
    if (!batch) return NO_CHANGE
    const whole: Batch = {
      ...batch,
      messages: parts.flatMap(({ messages }) => messages).sort(byNumber),
      unscreened: parts.flatMap(({ unscreened }) => unscreened),
      editing: parts.flatMap(({ editing }) => editing),
      sinceSeq: Math.min(...parts.map(({ sinceSeq }) => sinceSeq)),
      redirect: true,
      whileBusy: null,
      route: null,
      cleared: [],
      revision: batch.revision + 1,
    }
    // It takes its earliest part's place in line, so that nobody else's batch overtakes that one.
    return { batches: state.batches.flatMap((each) => (each === parts[0] ? whole : parts.includes(each) ? [] : each)) }
  },
  batch_rechosen: (state, { batchId, whileBusy }) =>
    changeBatch(state, batchId, () => ({ whileBusy, route: null, cleared: [] })),
  batch_routed: (state, { batchId, route }) => changeBatch(state, batchId, () => ({ route })),
  queue_reordered({ batches }, { places }) {
    const homes = new Map(batches.flatMap((batch) => batch.messages.map((message) => [message.id, { batch, message }])))
    const parts = places.flatMap(({ id, batchId }): Batch[] => {
      const { batch, message } = homes.get(id) ?? {}
      const editing = batch?.editing.filter((held) => held.id === id) ?? []
      return batch && message ? [{ ...batch, id: batchId, messages: [message], editing }] : []
    })
    const replaced = new Set(places.map(({ id }) => homes.get(id)?.batch))
    // A batch that is still open keeps its place among them.
    return {
      batches: batches.flatMap((batch) => (replaced.has(batch) ? parts.splice(0, batch.messages.length) : batch)),
    }
  },
  batch_judged: (state, { batchId, findings }) =>
    changeBatch(state, batchId, ({ cleared }) => ({
      cleared: [...cleared, ...findings.map(({ actionId }) => actionId)],
    })),
}
