import type { Config } from '../config/index.ts'
import { toIso, toMs } from '../core/time.ts'
import type { CalendarEvent } from './calendar/expand.ts'
import { STICKERS } from './extension/notes.ts'
import type { Addendum, AddendumSource } from './extension/vocabulary.ts'
import { fits } from './format/append.ts'
import type { Finding, ModelFindings } from './model/answer.ts'
import type { ModelRecord, StandingNote } from './model/record.ts'
import { isSameTopic, mayRaise } from './nagging.ts'
import type { Situation } from './situation.ts'
import { paragraphFor } from './template.ts'
import { rounded, utility } from './utility.ts'
import { finderOf, keywordsOf, plainWords } from './words.ts'

/** An addendum that may be shown, if it scores high enough. */
export type Candidate = Omit<Addendum, 'id' | 'to'>

function sourcesOfEvent(event: CalendarEvent | undefined): AddendumSource[] {
  if (!event) return []
  const day = event.allDay ? event.start : undefined
  return [
    { kind: 'calendar', id: event.id, at: toIso(event.startMs), quote: event.title.slice(0, 200).toWellFormed(), day },
  ]
}

function aboutNote(
  { note, event, standing }: StandingNote,
  wording: Pick<Finding, 'text' | 'scores' | 'sticker'>,
): Candidate {
  const { topic_id: id, title, last_update: updated } = note
  const { text, scores, sticker } = wording
  return {
    text,
    sticker: note.sticker ?? sticker ?? (event ? STICKERS.deadlines : STICKERS.tasks),
    topic: { title, terms: [], noteId: id },
    reason: standing === 'due' ? 'check_in' : 'utility',
    utility: utility(scores),
    scores,
    sources: [{ kind: 'note', id, at: toIso(toMs(updated)), quote: title }, ...sourcesOfEvent(event)],
  }
}

/** A due note in the template's words. Its redundancy is the share of its title's keywords that the reply has. */
export function fromTemplate(note: StandingNote, situation: Situation, config: Config['addenda']): Candidate {
  const reply = situation.reply.normalize().toLowerCase()
  const words = ` ${plainWords(reply)}`
  const keywords = keywordsOf(note.note.title)
  // Some scripts have no spaces between words.
  const covered = keywords.filter((word) => (/^\w/.test(word) ? words.includes(` ${word}`) : reply.includes(word)))
  const redundancy = rounded(covered.length / (keywords.length || 1))
  const scores = { recency: 1, frequency: 0.5, promise: 1, emotion: 0, action: note.note.state ? 1 : 0.8, redundancy }
  return aboutNote(note, { text: paragraphFor(note, situation, config), scores, sticker: undefined })
}

/** The latest of the passages that really has these words. */
function sourceOf(quote: string, passages: ModelRecord['passages']): AddendumSource | undefined {
  const findIn = finderOf(quote)
  for (const { kind, id, at, quote: text } of passages.toReversed()) {
    const found = findIn(text)
    if (found) return { kind, id, at, quote: found }
  }
  return undefined
}

/** The findings that rest on a note or on an earlier turn's words, fit the format, and would not nag. */
export function fromAnswer(
  { open }: ModelFindings,
  record: ModelRecord,
  notes: readonly StandingNote[],
  situation: Situation,
  config: Config['addenda'],
): Candidate[] {
  const earlier = record.passages.filter(({ turn }) => turn < situation.now.turn)

  function candidateOf(finding: Finding): Candidate | undefined {
    const { topic: title, quote, text, scores, sticker = STICKERS.tasks } = finding
    const note = notes.find(
      ({ note }) => note.topic_id === finding.note || plainWords(note.title) === plainWords(title),
    )
    if (note) return note.standing === 'resting' ? undefined : aboutNote(note, finding)
    const source = sourceOf(quote ?? '', earlier)
    if (!source) return undefined
    const sources = [source, ...sourcesOfEvent(record.events.get(finding.event ?? ''))]
    const topic = { title, terms: [] }
    const candidate: Candidate = { text, sticker, topic, reason: 'utility', utility: utility(scores), scores, sources }
    return mayRaise(candidate, situation, config) ? candidate : undefined
  }

  const candidates = open.flatMap((finding) => candidateOf(finding) ?? []).filter((each) => fits(each, situation.reply))
  return candidates.filter((each, index) => !candidates.slice(0, index).some((other) => isSameTopic(each, other)))
}

/** The notes that the model finds done, where it can show the person's own words for that, written after the note. */
export function doneNoteIdsIn(
  { done }: ModelFindings,
  { passages }: ModelRecord,
  notes: readonly StandingNote[],
): string[] {
  return notes.flatMap(({ note: { topic_id: id, last_update: updated } }) => {
    const quote = done?.find(({ note }) => note === id)?.quote
    const since = passages.filter(({ kind, at }) => kind === 'message' && toMs(at) >= toMs(updated))
    return quote && sourceOf(quote, since) ? [id] : []
  })
}
