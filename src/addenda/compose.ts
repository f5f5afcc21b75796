import type { Config } from '../config/index.ts'
import type { Addendum, AddendumSource, Scores } from '../core/events/addenda.ts'
import { toIso } from '../core/time.ts'
import { suffixFor } from './format/append.ts'
import { contentOf } from './language/subject.ts'
import { tag } from './language/tagger.ts'
import { stickerFor } from './stickers.ts'
import { paragraphFor } from './template.ts'
import { type Candidate, type Circumstances, candidatesOf } from './topics/candidates.ts'
import { scoresOf } from './topics/scores.ts'
import type { Topic } from './topics/topic.ts'
import type { Tracker } from './topics/tracker.ts'
import { choose, type Thresholds, utility } from './utility.ts'

export interface Reply extends Circumstances {
  turnId: string
  to: string
  text: string
  /** The base forms of the text's words. */
  content: readonly string[]
  thresholds: Thresholds
}

/** What a model can do in place of the local way. Each gives undefined if it fails. */
export interface Assistance {
  similarities?(main: string, topics: string[]): Promise<number[] | undefined>
  rewrite?(draft: Addendum, main: string): Promise<string | undefined>
}

interface Scored extends Candidate {
  scores: Scores
  utility: number
}

const MOST_COMPARED = 8
const MOST_SOURCES = 4

const wordingOf = ({ lead, kept }: Topic): string => `${lead.source.quote} ${kept?.note.state ?? ''}`.trim()

async function score(tracker: Tracker, reply: Reply, config: Config, assistance: Assistance): Promise<Scored[]> {
  const scored = (candidate: Candidate, redundancy: number): Scored => {
    const scores = scoresOf(candidate.topic, reply.now, candidate.dueMs, redundancy)
    return { ...candidate, scores, utility: utility(scores) }
  }
  const { first, second } = reply.thresholds
  // Redundancy only lowers a utility, so it is measured only for those that stand a chance without it.
  const hopeful = candidatesOf(tracker, reply, config)
    .map((candidate) => scored(candidate, 0))
    .filter((candidate) => candidate.isCheckIn || candidate.utility >= Math.min(first, second))
    .sort((a, b) => Number(b.isCheckIn) - Number(a.isCheckIn) || b.utility - a.utility)
    .slice(0, MOST_COMPARED)
  const wordings = hopeful.map(({ topic }) => wordingOf(topic))
  const similarities =
    (hopeful.length > 0 ? await assistance.similarities?.(reply.text, wordings) : undefined) ??
    wordings.map((wording) => tracker.corpus.similarity(contentOf(tag(wording)), reply.content))
  return hopeful.map((candidate, index) => scored(candidate, similarities[index] ?? 0))
}

function sourcesOf({ topic: { lead, mentions }, event }: Candidate): AddendumSource[] {
  const others = mentions.filter(({ source }) => source.id !== lead.source.id).slice(1 - MOST_SOURCES)
  const sources = [lead, ...others].map(({ source }) => ({ ...source, quote: source.quote.toWellFormed() }))
  if (!event) return sources
  const day = event.allDay ? event.start : undefined
  return [...sources, { kind: 'calendar', id: event.id, at: toIso(event.startMs), quote: event.title, day }]
}

function draft(chosen: Scored, index: number, reply: Reply, config: Config): Addendum {
  const { topic, dueMs, isCheckIn, scores } = chosen
  return {
    id: `${reply.turnId}-${index + 1}`,
    text: paragraphFor(chosen, reply.now.atMs, config),
    sticker: config.addenda.stickers ? stickerFor(topic, dueMs !== undefined) : undefined,
    to: reply.to,
    topic: { title: topic.lead.source.quote, terms: topic.terms, noteId: topic.kept?.note.topic_id },
    reason: isCheckIn ? 'check_in' : 'utility',
    utility: chosen.utility,
    scores,
    sources: sourcesOf(chosen),
  }
}

/** The addenda for a reply that the tracker has heard. It doesn't record them as shown, since they may never be. */
export async function compose(
  tracker: Tracker,
  reply: Reply,
  config: Config,
  assistance: Assistance = {},
): Promise<{ addenda: Addendum[]; suffix: string }> {
  const chosen = choose(await score(tracker, reply, config, assistance), reply.thresholds)
  const written = await Promise.all(
    chosen.map(async (candidate, index) => {
      const addendum = draft(candidate, index, reply, config)
      return { ...addendum, text: (await assistance.rewrite?.(addendum, reply.text)) ?? addendum.text }
    }),
  )
  const { suffix, kept } = suffixFor(reply.text, written, config.addenda)
  return { addenda: kept, suffix }
}
