import { hash } from 'node:crypto'
import { personNamed } from '../core/people/people.ts'
import type { SessionState } from '../core/state/index.ts'
import { toIso } from '../core/time.ts'
import type { Fact, Person } from '../core/vocabulary.ts'
import { isAloneIn, memorySpace, readMemory } from '../runtime/people/memory.ts'
import type { Commit, TakenMessage } from '../runtime/plugins/hooks.ts'
import type { PluginHost } from '../runtime/plugins/plugin.ts'
import { asJson, type RecordChange } from '../stores/store.ts'
import { obeyNoteCommand } from './extension/notes.ts'
import { addendaState, type KeptNote } from './extension/state.ts'
import type { Note } from './extension/vocabulary.ts'

// With `memory` on, a note that somebody saves in a session of their own is kept with their facts, and not in the log.

/** Its `text` is the note's title, which its person can correct as they would a fact. */
interface NoteRecord extends Fact {
  note: Note
}

/** It is kept apart from the note, so that showing one can never bring back what was erased meanwhile. */
interface Showings extends Pick<KeptNote, 'showings' | 'shownAt'> {
  /** The note's `at`. A change to the note makes this count for nothing. */
  ofAt: string
  isDone?: true
}

export interface PersonalNote extends KeptNote {
  record: NoteRecord
}

const keyOf = (noteId: string): string => `n${hash('sha256', noteId).slice(0, 7)}`

const erased = (person: Person, noteId: string): RecordChange[] =>
  (['notes', 'showings'] as const).map((kind) => ({
    space: memorySpace(person, kind),
    key: keyOf(noteId),
    value: null,
  }))

/** All of a person's notes where they are alone, and elsewhere only those that they saved there. */
export async function personalNotes(host: PluginHost, state: SessionState, person: Person): Promise<PersonalNote[]> {
  if (!host.config.memory) return []
  const all = await readMemory<NoteRecord>(host.store, person, 'notes')
  const records = isAloneIn(state, person) ? all : all.filter(({ sessionId }) => sessionId === state.id)
  const shown = records.length > 0 ? await host.store.records(memorySpace(person, 'showings')) : []
  return records.map((record) => {
    const kept = shown.find(({ key }) => key === record.id)?.value as unknown as Showings | undefined
    const { showings = 0, shownAt = null, isDone } = kept?.ofAt === record.at ? kept : {}
    const note = { ...record.note, title: record.text, ...(isDone && { state: 'done' }) }
    return { owner: person.name, note, messageId: '', showings, shownAt, record }
  })
}

/** Obeys a note command, unless it is about one of the session's own notes or would make one. */
export async function takeNoteCommand(
  host: PluginHost,
  state: SessionState,
  person: Person,
  command: Parameters<typeof obeyNoteCommand>[0],
): Promise<TakenMessage | undefined> {
  const own = (await personalNotes(host, state, person)).map(({ note }) => note)
  const sessions = addendaState
    .of(state)
    .notes.filter(({ owner }) => owner === person.name)
    .map(({ note }) => note)
  const at = toIso(host.clock.now())
  const { reply, saved, closed } = obeyNoteCommand(command, [...sessions, ...own], at, host.sentences)
  const note = saved ?? closed
  if (!note) return { reply, records: [] }
  const isIt = ({ topic_id }: Note): boolean => topic_id === note.topic_id
  if (sessions.some(isIt) || !(own.some(isIt) || isAloneIn(state, person))) return undefined
  if (closed) return { reply, records: erased(person, note.topic_id) }
  const record: NoteRecord = {
    id: keyOf(note.topic_id),
    text: note.title,
    at,
    sessionId: state.id,
    note: { ...note, title: '' },
  }
  return {
    reply,
    records: [{ space: memorySpace(person, 'notes'), key: record.id, sessionId: state.id, value: asJson(record) }],
  }
}

/** What follows for a person's notes from a reply that showed some, and found others done. */
export function showingRecords(
  person: Person,
  notes: readonly PersonalNote[],
  { shownIds, doneIds, at }: { shownIds: (string | undefined)[]; doneIds: string[]; at: string },
): RecordChange[] {
  return notes.flatMap(({ note, showings, record: { id: key, sessionId, at: ofAt } }) => {
    const isDone = doneIds.includes(note.topic_id) || undefined
    if (!isDone && !shownIds.includes(note.topic_id)) return []
    const value: Showings = { ofAt, showings: showings + 1, shownAt: at, isDone }
    return [{ space: memorySpace(person, 'showings'), key, sessionId, value: asJson(value) }]
  })
}

/** "Done" and "Dismiss" on a note's addendum end that note everywhere. */
export function endedNoteRecords({ events, state }: Commit): RecordChange[] {
  return events.flatMap((event) => {
    const isEnding = event.type === 'addendum_rated' && (event.rating === 'done' || event.rating === 'dismissed')
    return isEnding && event.topic.isPersonal && event.topic.noteId
      ? erased(personNamed(state, event.to), event.topic.noteId)
      : []
  })
}
