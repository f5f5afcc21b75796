import type { Decision, Handlers } from './decision.ts'
import { refuse, TurnwiseError } from './errors.ts'
import { type AddendaEvents, type Addendum, isNote, type Note, type Rating } from './events/addenda.ts'
import type { Incoming, Use } from './intake.ts'
import { idAmong, noteCommandOf, readClosedId, readNoteFields, withFields } from './notes.ts'
import { requireRight } from './rights.ts'
import type { Rules } from './rules.ts'
import { fill } from './sentences.ts'
import type { SessionState } from './state.ts'
import { toIso } from './time.ts'
import { handBack, hasAnswerForAgent, isFinished } from './turns.ts'
import type { Person, Usage } from './vocabulary.ts'

export interface Appendix extends Omit<AddendaEvents['addenda_added'], 'turnId'> {
  /** The rules of the format that the whole reply breaks. */
  violations?: string[]
  /** Notes of the person addressed that they have said are done. */
  doneNoteIds?: string[]
  /** What asking the model took. */
  usage?: Usage
}

export interface AddendaCommands {
  /** `stepCount` says which state of the reply they were written for. Without `appendix` there are none. */
  addenda_written: { turnId: string; stepCount: number; appendix?: Appendix }
  /** The state holds no past addenda, so the command brings the one that is meant. */
  rate_addendum: { by: Person; turnId: string; addendum: Addendum; shownAt: string; rating: Rating }
}

const MOST_NOTES = 100

export const addendaHandlers: Handlers<AddendaCommands> = {
  addenda_written(decision, { turnId, stepCount, appendix }) {
    const { state } = decision
    if (state.turn?.id !== turnId || state.counts.steps !== stepCount || !isFinished(state)) return
    if (appendix) {
      const { addenda, suffix, violations, usage, doneNoteIds = [] } = appendix
      for (const id of doneNoteIds) markDone(decision, state.turn.startedBy, id)
      decision.emit('addenda_considered', { turnId, count: addenda.length, violations, usage })
      if (addenda.length > 0) decision.emit('addenda_added', { turnId, addenda, suffix })
    }
    handBack(decision)
  },

  rate_addendum(decision, { by, turnId, addendum, shownAt, rating }) {
    const { id: addendumId, to, topic } = addendum
    requireRight(by, 'rate', by.name === to)
    decision.emit('addendum_rated', { turnId, addendumId, rating, by: by.name, to, topic, shownAt })
  },
}

/** Whether a finished turn stays live until its addenda are written. */
export function addendaAreOn({ addenda, channel }: SessionState, rules: Rules): boolean {
  return (
    rules.addenda && (addenda.enabled ?? (channel === null || (rules.addendaChannels ?? []).includes(channel.name)))
  )
}

/** Whether the next turn's input is there already. It waits for no addenda, which it may have made stale anyway. */
export const isAwaited = (state: SessionState): boolean => state.batches.length > 0 || hasAnswerForAgent(state)

/** A reply that only waits for its addenda is whole. So a message doesn't join its turn, and a stop doesn't cut it short. */
export function forgoAddenda(decision: Decision): void {
  const { state, rules } = decision
  if (state.turn?.failure === null && !state.paused && addendaAreOn(state, rules) && isFinished(state))
    handBack(decision)
}

export function useAsNote(decision: Decision, message: Incoming): Use | undefined {
  const command = decision.rules.addenda ? noteCommandOf(message.text) : undefined
  // Between people, "Close: tomorrow" is talk. Only a note in braces is still plainly not meant for them.
  if (!command || (decision.state.takenOver && !command.argument.startsWith('{'))) return undefined
  return {
    control: 'note',
    apply() {
      const { sentences } = decision.rules
      const say = (text: string): void => decision.say({ kind: 'note', text, to: message.by.name })
      try {
        const { verb, argument } = command
        const note = verb === 'close' ? close(decision, message, argument) : save(decision, message, verb, argument)
        const sentence = { save: sentences.noteSaved, update: sentences.noteUpdated, close: sentences.noteClosed }[verb]
        say(fill(sentence, { title: note.title, id: note.topic_id }))
      } catch (error) {
        if (!(error instanceof TurnwiseError)) throw error
        say(fill(sentences.noteRefused, { cause: error.message }))
      }
    },
  }
}

function findNote({ state }: Decision, { name }: Person, id: string | null | undefined): Note {
  const ids = state.addenda.notes.filter(({ owner }) => owner === name).map(({ note }) => note.topic_id)
  const expected = ids.length > 0 ? `expected one of your notes: ${ids.join(', ')}` : 'you have no open notes'
  return (
    state.addenda.notes.find(isNote(name, idAmong(ids, id ?? '')))?.note ??
    refuse('not_found', `topic_id: ${expected}.`)
  )
}

function save(decision: Decision, { id, by }: Incoming, verb: 'save' | 'update', source: string): Note {
  const fields = readNoteFields(source)
  const before = verb === 'update' ? findNote(decision, by, fields.topic_id) : undefined
  const note = withFields(before, { ...fields, topic_id: before?.topic_id ?? fields.topic_id }, toIso(decision.nowMs))
  const { notes } = decision.state.addenda
  if (notes.length >= MOST_NOTES && !notes.some(isNote(by.name, note.topic_id))) {
    refuse('wrong_state', `A session keeps ${MOST_NOTES} notes at most. Close one first.`)
  }
  decision.emit('note_saved', { owner: by.name, note, messageId: id })
  return note
}

function close(decision: Decision, { by }: Incoming, argument: string): Note {
  const note = findNote(decision, by, readClosedId(argument))
  decision.emit('note_closed', { owner: by.name, noteId: note.topic_id })
  return note
}

/** The note stays, so that an update can take it up again if its owner was misread. */
function markDone(decision: Decision, owner: string, id: string): void {
  const kept = decision.state.addenda.notes.find(isNote(owner, id))
  if (!kept) return
  const note = { ...kept.note, state: 'done', last_update: toIso(decision.nowMs) }
  decision.emit('note_saved', { owner, note, messageId: kept.messageId })
}
