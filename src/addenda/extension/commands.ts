import type { DecisionWith, Handlers, Use } from '../../core/decision.ts'
import type { Incoming } from '../../core/messages/incoming.ts'
import { requireRight } from '../../core/people/rights.ts'
import type { SessionState } from '../../core/state/index.ts'
import { toIso } from '../../core/time.ts'
import { type FinishedReply, isStillFinished } from '../../core/turns/finishing.ts'
import { handBack } from '../../core/turns/turns.ts'
import type { Person, Usage } from '../../core/vocabulary.ts'
import type { AddendaEvents } from './events.ts'
import { type NoteCommand, type NoteSentences, noteCommandOf, obeyNoteCommand } from './notes.ts'
import { addendaState, isNote } from './state.ts'
import type { Addendum, Rating } from './vocabulary.ts'

type AddendaDecision = DecisionWith<AddendaEvents>

export interface WrittenAddenda {
  addenda: Addendum[]
  /** All of them as the Markdown that follows the reply. */
  markdown: string
  /** The rules of the format that the whole reply breaks. */
  violations?: string[]
  /** Notes of the person addressed that they have said are done. */
  doneNoteIds?: string[]
  /** What asking the model took. */
  usage?: Usage
}

export interface AddendaCommands {
  addenda_written: FinishedReply & { written: WrittenAddenda }
  /** The state holds no past addenda, so the command brings the one that is meant. */
  rate_addendum: { by: Person; turnId: string; addendum: Addendum; shownAt: string; rating: Rating }
}

export const addendaHandlers: Handlers<AddendaCommands, AddendaDecision> = {
  addenda_written(decision, { turnId, stepCount, written }) {
    const { state } = decision
    if (!state.turn || !isStillFinished(state, { turnId, stepCount })) return
    const { addenda, markdown, violations, usage, doneNoteIds = [] } = written
    for (const id of doneNoteIds) markDone(decision, state.turn.startedBy, id)
    decision.emit('addenda_considered', { turnId, count: addenda.length, violations, usage })
    if (addenda.length > 0) decision.emit('addenda_added', { turnId, addenda, suffix: markdown })
    handBack(decision)
  },

  rate_addendum(decision, { by, turnId, addendum, shownAt, rating }) {
    const { id: addendumId, to, topic } = addendum
    requireRight(by, 'rate', by.name === to)
    decision.emit('addendum_rated', { turnId, addendumId, rating, by: by.name, to, topic, shownAt })
  },
}

/** Between people, "Close: tomorrow" is talk. Only a note in braces is still plainly not meant for them. */
export function noteCommandIn({ takenOver }: SessionState, text: string): NoteCommand | undefined {
  const command = noteCommandOf(text)
  return command && (!takenOver || command.argument.startsWith('{')) ? command : undefined
}

export function useAsNote(
  decision: AddendaDecision,
  { id, by, text, pluginReply }: Incoming,
  sentences: NoteSentences,
): Use | undefined {
  const { state, nowMs } = decision
  const command = noteCommandIn(state, text)
  if (!command) return undefined
  function obey(given: NoteCommand): string {
    const notes = addendaState
      .of(state)
      .notes.filter(({ owner }) => owner === by.name)
      .map(({ note }) => note)
    const { reply, saved, closed } = obeyNoteCommand(given, notes, toIso(nowMs), sentences)
    if (saved) decision.emit('note_saved', { owner: by.name, note: saved, messageId: id })
    if (closed) decision.emit('note_closed', { owner: by.name, noteId: closed.topic_id })
    return reply
  }
  return {
    control: 'note',
    apply: () => decision.say({ kind: 'note', text: pluginReply ?? obey(command), to: by.name }),
  }
}

/** The note stays, so that an update can take it up again if its owner was misread. */
function markDone(decision: AddendaDecision, owner: string, id: string): void {
  const kept = addendaState.of(decision.state).notes.find(isNote(owner, id))
  if (!kept) return
  const note = { ...kept.note, state: 'done', last_update: toIso(decision.nowMs) }
  decision.emit('note_saved', { owner, note, messageId: kept.messageId })
}
