import type { Config } from '../config/index.ts'
import { doneNoteIdsIn, fromAnswer, fromTemplate } from './candidates.ts'
import { isFinishedNote, linked } from './check-ins.ts'
import type { Addendum } from './extension/vocabulary.ts'
import { renderAddenda } from './format/append.ts'
import { canCarryAddenda } from './format/data.ts'
import { firstBlocks, parseMarkdown } from './format/markdown.ts'
import { errorsIn } from './format/validate.ts'
import type { AskModel, ModelOutcome } from './model/ask.ts'
import { recordOf, type StandingNote } from './model/record.ts'
import { isTooSoon, standingOf } from './nagging.ts'
import type { Situation } from './situation.ts'
import { choose } from './utility.ts'

/** Some Markdown takes the parser time that grows with the square of its length. */
export const MOST_REPLY_CHARS = 32_000
const MOST_REPLY_LINES = 400

export interface Composition {
  addenda: Addendum[]
  markdown: string
  /** The rules of the format that the whole reply breaks. */
  violations: string[]
  doneNoteIds: string[]
  /** Set if the model was asked. */
  call?: ModelOutcome
}

export const isReadable = (reply: string): boolean =>
  reply.trim() !== '' && reply.length <= MOST_REPLY_CHARS && firstBlocks(reply, MOST_REPLY_LINES) === reply

/** Whether any answer could lead to an addendum. */
function isWorthAsking(situation: Situation, notes: readonly StandingNote[], config: Config['addenda']): boolean {
  const { reply, talk, summary, now } = situation
  if (!canCarryAddenda(reply, parseMarkdown(reply))) return false
  if (notes.some(({ standing }) => standing !== 'resting')) return true
  return !isTooSoon(situation, config) && (summary !== undefined || talk.some(({ turn }) => turn < now.turn))
}

/** The addenda for one readable reply. Without `ask`, or without its answer, only due notes are raised. */
export async function compose(situation: Situation, config: Config['addenda'], ask?: AskModel): Promise<Composition> {
  const { turnId, to, reply, events, timeZone } = situation
  const notes = situation.notes
    .filter(({ note }) => !isFinishedNote(note))
    .map((kept) => linked(kept, events, timeZone))
    .map((note) => ({ ...note, standing: standingOf(note, situation, config) }))
  const record = ask && isWorthAsking(situation, notes, config) ? recordOf(situation, notes) : undefined
  const call = record && (await ask?.(record.text))
  const found = record && call?.answer ? fromAnswer(call.answer, record, notes, situation, config) : []
  const doneNoteIds = record && call?.answer ? doneNoteIdsIn(call.answer, record, notes) : []

  // A check-in was asked for, so it doesn't depend on a model.
  const unworded = notes.filter(
    ({ standing, note }) => standing === 'due' && !found.some(({ topic }) => topic.noteId === note.topic_id),
  )
  const candidates = [...found, ...unworded.map((note) => fromTemplate(note, situation, config))]
    .filter(({ topic }) => !doneNoteIds.some((id) => id === topic.noteId))
    .map((candidate) => ({ ...candidate, isCheckIn: candidate.reason === 'check_in' }))
  const chosen = choose(candidates, config.thresholds).map(
    ({ isCheckIn: _, sticker, ...candidate }, index): Addendum => ({
      id: `${turnId}-${index + 1}`,
      to,
      sticker: config.stickers ? sticker : undefined,
      ...candidate,
    }),
  )
  const { markdown, kept: addenda } = renderAddenda(reply, chosen, config)
  const violations = [...new Set(errorsIn(reply + markdown).map(({ rule }) => rule))]
  return { addenda, markdown, violations, doneNoteIds, call }
}
