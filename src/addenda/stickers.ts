import { STICKERS } from '../core/notes.ts'
import { FIELDS } from './language/fields.ts'
import type { Topic } from './topics/topic.ts'

const FIELD_NAMES = Object.keys(FIELDS) as (keyof typeof FIELDS)[]

export function stickerFor({ kept, kind, lead, terms }: Topic, isDated: boolean): string {
  if (kept?.note.sticker) return kept.note.sticker
  if (kind === 'idea' && lead.by === 'agent') return STICKERS.idea
  if (kind === 'deadline') return STICKERS.deadlines
  if (kind === 'health') return STICKERS.health
  const field = FIELD_NAMES.find((name) => terms.some((term) => FIELDS[name].has(term)))
  if (field) return STICKERS[field]
  return kind === 'feeling' ? STICKERS.personal : isDated ? STICKERS.deadlines : STICKERS.tasks
}
