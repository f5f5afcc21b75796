import type { Decision, Handlers, Use } from './decision.ts'
import { type AddendaEvents, type Addendum, isNote, type Rating } from './events/addenda.ts'
import type { Incoming } from './messages/incoming.ts'
import { type NoteCommand, noteCommandOf, obeyNoteCommand } from './notes.ts'
import { requireRight } from './people/rights.ts'
import type { Rules } from './rules.ts'
import type { SessionState } from './state/index.ts'
import { toIso } from './time.ts'
import { handBack, hasAnswerForAgent, isFinished } from './turns/turns.ts'
import type { Person, Usage } from './vocabulary.ts'
import { readyWakes } from './wakes/waking.ts'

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
  const areOnThere = channel === null || (rules.addendaChannels?.includes(channel.name) ?? channel.direct === true)
  return rules.addenda && (addenda.enabled ?? areOnThere)
}

/** Whether the next turn's input is there already. It waits for no addenda, which it may have made stale anyway. */
export const isAwaited = (state: SessionState): boolean =>
  state.batches.length + readyWakes(state).length > 0 || hasAnswerForAgent(state)

/** A reply that only waits for its addenda is whole. So a message doesn't join its turn, and a stop doesn't cut it short. */
export function forgoAddenda(decision: Decision): void {
  const { state, rules } = decision
  if (state.turn?.failure === null && !state.paused && addendaAreOn(state, rules) && isFinished(state))
    handBack(decision)
}

/** Between people, "Close: tomorrow" is talk. Only a note in braces is still plainly not meant for them. */
export function noteCommandIn({ takenOver }: SessionState, text: string): NoteCommand | undefined {
  const command = noteCommandOf(text)
  return command && (!takenOver || command.argument.startsWith('{')) ? command : undefined
}

export function useAsNote(decision: Decision, { id, by, text, noteReply }: Incoming): Use | undefined {
  const { state, rules, nowMs } = decision
  const command = rules.addenda ? noteCommandIn(state, text) : undefined
  if (!command) return undefined
  function obey(given: NoteCommand): string {
    const notes = state.addenda.notes.filter(({ owner }) => owner === by.name).map(({ note }) => note)
    const { reply, saved, closed } = obeyNoteCommand(given, notes, toIso(nowMs), rules.sentences)
    if (saved) decision.emit('note_saved', { owner: by.name, note: saved, messageId: id })
    if (closed) decision.emit('note_closed', { owner: by.name, noteId: closed.topic_id })
    return reply
  }
  return { control: 'note', apply: () => decision.say({ kind: 'note', text: noteReply ?? obey(command), to: by.name }) }
}

/** The note stays, so that an update can take it up again if its owner was misread. */
function markDone(decision: Decision, owner: string, id: string): void {
  const kept = decision.state.addenda.notes.find(isNote(owner, id))
  if (!kept) return
  const note = { ...kept.note, state: 'done', last_update: toIso(decision.nowMs) }
  decision.emit('note_saved', { owner, note, messageId: kept.messageId })
}
