import { refuse, TurnwiseError } from '../../core/errors.ts'
import { fill } from '../../core/language/sentences.ts'
import { readLooseObject } from './loose-json.ts'
import type { Note } from './vocabulary.ts'

export const NOTE_SENTENCES = {
  noteSaved: 'Saved the note "{title}" as {id}.',
  noteUpdated: 'Updated the note "{title}".',
  noteClosed: 'Closed the note "{title}".',
  noteRefused: 'Nothing was changed in your notes. {cause}',
}

export type NoteSentences = typeof NOTE_SENTENCES

export const STICKERS = {
  personal: '❤️',
  family: '👯',
  idea: '💏',
  tasks: '🗒',
  health: '💊',
  work: '💻',
  art: '🎨',
  publications: '📚',
  research: '🧪',
  logistics: '🌍',
  strategy: '🧭',
  robotics: '🤖',
  deadlines: '🗓️',
} as const

/** In an update, null removes a field. */
export type NoteFields = { [Field in keyof Note]?: Note[Field] | null }

const COMMAND = /^\s*(?:(save|update)\s*:\s*(\{.*)|(close)\s*:\s*(\{.*:.*|\S+)\s*$)/is
const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?(?:Z|[+-](?:0\d|1[0-4]):?[0-5]\d)?)?$/
const MOST_SIGNALS = 12
const MOST_NOTES = 100

export interface NoteCommand {
  verb: 'save' | 'update' | 'close'
  argument: string
}

/** "save: the file as PDF" and "close: the second tab" are ordinary messages. */
export function noteCommandOf(text: string): NoteCommand | undefined {
  const [, verb, fields = '', close, id = ''] = COMMAND.exec(text) ?? []
  if (close) return { verb: 'close', argument: id }
  return verb ? { verb: verb.toLowerCase() === 'save' ? 'save' : 'update', argument: fields } : undefined
}

/** What a command does to somebody's notes, and what they are told. A refused one does nothing. */
export function obeyNoteCommand(
  { verb, argument }: NoteCommand,
  notes: readonly Note[],
  now: string,
  sentences: NoteSentences,
): { reply: string; saved?: Note; closed?: Note } {
  const reply = (sentence: string, { title, topic_id: id }: Note): string => fill(sentence, { title, id })
  try {
    if (verb === 'close') {
      const closed = findNote(notes, readClosedId(argument))
      return { closed, reply: reply(sentences.noteClosed, closed) }
    }
    const fields = readNoteFields(argument)
    const before = verb === 'update' ? findNote(notes, fields.topic_id) : undefined
    const saved = withFields(before, { ...fields, topic_id: before?.topic_id ?? fields.topic_id }, now)
    if (notes.length >= MOST_NOTES && !notes.some(({ topic_id }) => topic_id === saved.topic_id))
      refuse('wrong_state', `You can have ${MOST_NOTES} notes at most. Close one first.`)
    return { saved, reply: reply(before ? sentences.noteUpdated : sentences.noteSaved, saved) }
  } catch (error) {
    if (!(error instanceof TurnwiseError)) throw error
    return { reply: fill(sentences.noteRefused, { cause: error.message }) }
  }
}

function findNote(notes: readonly Note[], typed: string | null | undefined): Note {
  const ids = notes.map(({ topic_id }) => topic_id)
  const id = idAmong(ids, typed ?? '')
  const expected = ids.length > 0 ? `expected one of your notes: ${ids.join(', ')}` : 'you have no open notes'
  return notes.find(({ topic_id }) => topic_id === id) ?? refuse('not_found', `topic_id: ${expected}.`)
}

/** The id after `close:`, which may be in quotes, or in a field as for `update:`. */
export const readClosedId = (argument: string): string | null | undefined =>
  /^\{.*:/s.test(argument) ? readNoteFields(argument).topic_id : argument.replace(/^["'“„‘«<{]|["'“”’»>}]\.?$/g, '')

/** A phone adds capitals and full stops, so an id that matches without them is meant if none matches exactly. */
export function idAmong(ids: readonly string[], typed: string): string | undefined {
  const plain = (id: string): string => id.normalize().toLowerCase().replace(/[.!]$/, '')
  const [alike, another] = ids.filter((id) => plain(id) === plain(typed))
  return ids.includes(typed) ? typed : another ? undefined : alike
}

function wrong(field: string, expected: string): never {
  refuse('invalid_input', `${field}: expected ${expected}.`)
}

const text =
  (mostChars: number) =>
  (value: unknown, field: string): string =>
    typeof value === 'string' && value.trim() !== '' && value.length <= mostChars
      ? value.replace(/\s+/g, ' ').trim().toWellFormed()
      : wrong(field, `text of 1 to ${mostChars} characters`)

function time(value: unknown, field: string): string {
  const day = typeof value === 'string' ? ISO_TIME.exec(value)?.[1] : undefined
  const isReal = day !== undefined && new Date(day).toJSON()?.startsWith(day)
  return isReal ? String(value) : wrong(field, 'a date such as "2030-01-31", or a time such as "2030-01-31T09:00"')
}

const READERS: { [Field in keyof Note]-?: (value: unknown, field: string) => Note[Field] } = {
  topic_id: (value, field) =>
    typeof value === 'string' && /^[^\s"'“”‘’<>{}]{1,80}$/.test(value)
      ? value
      : wrong(field, 'a name of up to 80 characters without spaces or quotes'),
  sticker(value, field) {
    // Keyboards add a style, a skin tone or a gender to the same emoji.
    const bare = (emoji: string): string => emoji.replace(/\uFE0F|\p{Emoji_Modifier}|\u200D[♀♂]/gu, '')
    const typed = typeof value === 'string' ? bare(value.toLowerCase()) : ''
    const known = Object.entries(STICKERS).find(([name, sticker]) => typed === name || typed === bare(sticker))
    return known?.[1] ?? wrong(field, `one of ${Object.values(STICKERS).join(' ')}`)
  },
  title: text(200),
  state: text(500),
  last_update: time,
  next_check_in: time,
  signals(value, field) {
    const signals = Array.isArray(value) ? value : text(1000)(value, field).split(',').filter(Boolean)
    if (signals.length > MOST_SIGNALS) wrong(field, `${MOST_SIGNALS} at most`)
    return signals.map((signal) => text(80)(signal, field))
  },
  calendar_event_id: text(300),
}

/** The fields between the braces. It refuses with the name of the field that is wrong. */
export function readNoteFields(source: string): NoteFields {
  const entries = readLooseObject(source).map(([name, written]) => {
    const field = name.trim().toLowerCase()
    // A number is text here, as it is when it stands without quotes among curly ones.
    const value = typeof written === 'string' || typeof written === 'number' ? String(written).trim() : written
    if (!Object.hasOwn(READERS, field)) wrong(name.slice(0, 40), `one of the fields ${Object.keys(READERS).join(', ')}`)
    return [field, value === null || value === '' ? null : READERS[field as keyof Note](value, field)]
  })
  return Object.fromEntries(entries)
}

/** The note with these fields changed. A new one may leave out either its id or its title. */
export function withFields(note: Note | undefined, fields: NoteFields, now: string): Note {
  const merged = { ...note, ...fields, last_update: fields.last_update ?? now }
  const title = merged.title ?? merged.topic_id?.replace(/[-_]+/g, ' ').trim()
  if (!title) wrong('title', 'a title, or a topic_id')
  const slug = title.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
  const id =
    merged.topic_id ?? (slug.join('-').slice(0, 80) || wrong('topic_id', 'a name, since the title has no words'))
  const present = Object.entries(merged).filter(([, value]) => value !== null)
  return { ...Object.fromEntries(present), topic_id: id, title, last_update: merged.last_update }
}
