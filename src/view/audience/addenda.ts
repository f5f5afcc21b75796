import type { AddendaEvents } from '../../addenda/extension/events.ts'
import type { Addendum, TopicMark } from '../../addenda/extension/vocabulary.ts'
import { type Audiences, isReader, type Shape } from './shape.ts'

const TOPIC: Shape<TopicMark> = { title: 'all', terms: 'all', noteId: 'all', isPersonal: 'all' }

const ADDENDUM: Shape<Addendum> = {
  id: 'all',
  text: 'all',
  sticker: 'all',
  to: 'all',
  topic: TOPIC,
  reason: 'all',
  utility: 'all',
  scores: { recency: 'all', frequency: 'all', promise: 'all', emotion: 'all', action: 'all', redundancy: 'all' },
  sources: { kind: 'all', id: 'all', at: 'all', quote: 'all', day: 'all' },
  useful: 'all',
  closed: 'all',
}

export const ADDENDA_AUDIENCES: Audiences<AddendaEvents> = {
  addenda_added: {
    only: ({ addenda }, reader) => addenda.every(({ to }) => isReader(to, reader)),
    fields: { turnId: 'all', addenda: ADDENDUM, suffix: 'all' },
  },
  addendum_rated: {
    only: ({ to }, reader) => isReader(to, reader),
    fields: { turnId: 'all', addendumId: 'all', rating: 'all', by: 'all', to: 'all', topic: TOPIC, shownAt: 'all' },
  },
  addenda_considered: 'operators',
  note_saved: 'operators',
  note_closed: 'operators',
}
