import { STICKERS } from '../core/notes.ts'
import { themeOf } from './language/themes.ts'
import { FAMILY } from './language/vocabulary.ts'
import type { Topic } from './topics/topic.ts'

export function stickerFor({ kept, kind, lead, terms }: Topic, isDated: boolean): string {
  if (kept?.note.sticker) return kept.note.sticker
  if (kind === 'idea' && lead.by === 'agent') return STICKERS.idea
  if (kind === 'deadline') return STICKERS.deadlines
  if (kind === 'health') return STICKERS.health
  const field = terms.map((term) => themeOf(term)?.field).find(Boolean)
  if (field) return STICKERS[field]
  if (terms.some((term) => FAMILY.has(term))) return STICKERS.family
  return kind === 'feeling' ? STICKERS.personal : isDated ? STICKERS.deadlines : STICKERS.tasks
}
