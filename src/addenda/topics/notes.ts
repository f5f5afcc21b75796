import type { KeptNote, Note } from '../../core/events/addenda.ts'
import { toIso, toMs } from '../../core/time.ts'
import { ASKED_FOR } from '../language/openings.ts'
import { subjectOfText } from '../language/subject.ts'
import type { Topic } from './topic.ts'

export const isFinishedNote = ({ state = '' }: Note): boolean =>
  /^(?:done|closed|completed?|finished|resolved|cancell?ed)$/i.test(state)

export function topicOfNote(kept: KeptNote): Topic {
  const { topic_id: id, title, last_update: updated } = kept.note
  const atMs = toMs(updated)
  const source = { kind: 'note', id, at: toIso(atMs), quote: title } as const
  const lead = { by: 'person', turn: 0, atMs, source, emotion: 0, weight: 1 } as const
  const opening = { kind: 'task', promise: ASKED_FOR, content: [], ...subjectOfText(title) } satisfies Partial<Topic>
  return { ...opening, lead, mentions: [], touched: lead, isDone: isFinishedNote(kept.note), showings: 0, kept }
}
