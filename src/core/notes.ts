import { refuse } from './errors.ts'
import type { Note } from './events/addenda.ts'
import { readLooseObject } from './loose-json.ts'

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

const COMMAND = /^\s*(?:(save|update)\s*:\s*(\{.*)|(close)\s*:\s*(\S+)\s*$)/is
const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?(?:Z|[+-](?:0\d|1[0-4]):?[0-5]\d)?)?$/
const MOST_SIGNALS = 12

/** "save: the file as PDF" and "close: the second tab" are ordinary messages. */
export function noteCommandOf(text: string): { verb: 'save' | 'update' | 'close'; argument: string } | undefined {
  const [, verb, fields = '', close, id = ''] = COMMAND.exec(text) ?? []
  if (close) return { verb: 'close', argument: id.replace(/^["'“‘<{]|["'”’>}]$/g, '') }
  return verb ? { verb: verb.toLowerCase() === 'save' ? 'save' : 'update', argument: fields } : undefined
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
    const bare = (emoji: unknown): string => (typeof emoji === 'string' ? emoji : '').replace('\uFE0F', '')
    const known = Object.entries(STICKERS).find(([name, sticker]) => value === name || bare(value) === bare(sticker))
    return known?.[1] ?? wrong(field, `one of ${Object.values(STICKERS).join(' ')}`)
  },
  title: text(200),
  state: text(500),
  last_update: time,
  next_check_in: time,
  signals(value, field) {
    const signals = Array.isArray(value) ? value : [value]
    if (signals.length > MOST_SIGNALS) wrong(field, `${MOST_SIGNALS} at most`)
    return signals.map((signal) => text(80)(signal, field))
  },
  calendar_event_id: text(300),
}

/** The fields between the braces. It refuses with the name of the field that is wrong. */
export function readNoteFields(source: string): NoteFields {
  const entries = readLooseObject(source).map(([field, value]) => {
    if (!Object.hasOwn(READERS, field))
      wrong(field.slice(0, 40), `one of the fields ${Object.keys(READERS).join(', ')}`)
    return [field, value === null || value === '' ? null : READERS[field as keyof Note](value, field)]
  })
  return Object.fromEntries(entries)
}

/** The note with these fields changed. A new one may leave out either its id or its title. */
export function withFields(note: Note | undefined, fields: NoteFields, now: string): Note {
  const merged = { ...note, ...fields, last_update: fields.last_update ?? now }
  const title = merged.title ?? merged.topic_id?.replace(/[-_]+/g, ' ')
  if (!title) wrong('title', 'a title, or a topic_id')
  const slug = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
  const id =
    merged.topic_id ?? (slug.join('-').slice(0, 80) || wrong('topic_id', 'a name, since the title has no words'))
  const present = Object.entries(merged).filter(([, value]) => value !== null)
  return { ...Object.fromEntries(present), topic_id: id, title, last_update: merged.last_update }
}
