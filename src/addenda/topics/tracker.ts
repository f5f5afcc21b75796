import type { KeptNote, Rating, TopicMark } from '../../core/events/addenda.ts'
import { toIso } from '../../core/time.ts'
import { LIKELY } from '../language/classifier.ts'
import { ASKED_FOR, type Opening } from '../language/openings.ts'
import type { Reading, Remark, Utterance } from '../language/read.ts'
import { likeness, type Subject } from '../language/subject.ts'
import { Corpus } from './corpus.ts'
import { endedBy } from './ended.ts'
import { Mood } from './mood.ts'
import { topicOfNote } from './notes.ts'
import { onMindIn } from './on-mind.ts'
import { BREAK_MS, SAME_DAY_MS } from './timing.ts'
import type { Mention, Moment, Topic } from './topic.ts'

const MOST_TOPICS = 200
const MENTIONS_KEPT = 8
const WORDS_KEPT = 40

/** The topics between the agent and one person. It is a cache: the window's utterances and events rebuild it. */
export class Tracker {
  topics: Topic[] = []
  readonly corpus = new Corpus()
  readonly mood = new Mood()
  /** The last turn that carried an addendum. */
  shown: Moment | undefined
  /** Whether the person has come back after a break. */
  hasComeBack = false
  #heard: Moment | undefined

  hear(utterance: Utterance, reading: Reading): void {
    const { remarks, content, settles } = reading
    const { by, id, turn, atMs } = utterance
    this.corpus.add(turn, content)
    this.mood.hear(utterance, reading)
    if (this.#heard && atMs - this.#heard.atMs >= BREAK_MS) this.hasComeBack = true
    this.#heard = { turn, atMs }
    // "I need to parse this file", answered with code, was a request and has been met.
    if (settles) {
      this.topics = this.topics.filter(({ lead, due, promise }) => lead.turn < turn || due || promise === ASKED_FOR)
    }
    for (const remark of this.mood.isGhostwritten(utterance) ? [] : remarks) {
      const source = { kind: by === 'person' ? 'message' : 'reply', id, at: toIso(atMs), quote: remark.quote } as const
      const mention = {
        by,
        turn,
        atMs,
        source,
        emotion: remark.emotion,
        weight: remark.opening?.promise ?? 0,
        asks: reading.asks,
      }
      this.#take(remark, mention)
    }
    const isOnMind = onMindIn(utterance, reading, this.mood)
    const asides = remarks.flatMap((remark) => (remark.opening ? [] : remark.content))
    for (const topic of this.topics.filter(({ kept, isDone }) => !kept && !isDone)) {
      // What was said along with a topic is how the person will speak of it again.
      if (topic.lead.turn === turn && by === 'person') addWords(topic, asides)
      else if (isOnMind(topic)) topic.touched = { turn, atMs }
    }
  }

  show(mark: TopicMark, moment: Moment): void {
    this.shown = moment
    const topic = this.#marked(mark)
    if (!topic) return
    topic.shown = moment
    if (!topic.kept) topic.showings++
  }

  /** Done and dismissed topics are kept in the session's state, since they must outlast the window. */
  rate(mark: TopicMark, rating: Rating): void {
    const topic = this.#marked(mark)
    if (topic && rating === 'useful') topic.showings = 1
    if (topic && rating === 'not_useful') topic.showings = Number.POSITIVE_INFINITY
  }

  /** Makes a topic of each of the person's notes. */
  keep(notes: readonly KeptNote[]): void {
    const noted = notes.map((kept) => {
      const known = this.topics.find((topic) => JSON.stringify(topic.kept?.note) === JSON.stringify(kept.note))
      return Object.assign(known ?? topicOfNote(kept), { kept, showings: kept.showings })
    })
    this.topics = [...noted, ...this.topics.filter(({ kept }) => !kept).slice(-MOST_TOPICS)]
  }

  forgetBefore(turn: number): void {
    this.corpus.forgetBefore(turn)
    this.topics = this.topics.filter(({ lead, kept }) => kept || lead.turn >= turn).slice(-2 * MOST_TOPICS)
    for (const topic of this.topics) topic.mentions = topic.mentions.filter((mention) => mention.turn >= turn)
  }

  #take(remark: Remark, mention: Mention): void {
    const { opening } = remark
    const ended = endedBy(this.topics, remark, mention)
    for (const topic of ended) topic.isDone = true
    if (opening && ended.length === 0) this.#open({ ...opening, content: remark.content }, mention)
    else for (const topic of this.#matching(remark)) touch(topic, mention, remark.content)
  }

  #matching(subject: Subject): Topic[] {
    return this.topics.filter((topic) => likeness(topic, subject) > 0)
  }

  #best(subject: Subject, mayBe: (topic: Topic) => boolean = () => true): Topic | undefined {
    const topics = this.#matching(subject).filter((topic) => !topic.kept && mayBe(topic))
    return topics.sort((a, b) => likeness(a, subject) - likeness(b, subject)).at(-1)
  }

  #marked(mark: TopicMark): Topic | undefined {
    if (mark.noteId) return this.topics.find(({ kept }) => kept?.note.topic_id === mark.noteId)
    const quoted = this.topics.filter(({ lead }) => lead.source.quote === mark.title)
    return quoted.findLast(({ terms }) => terms[0] === mark.terms[0]) ?? quoted.at(-1) ?? this.#best(mark)
  }

  #open(opening: Opening & Pick<Topic, 'content'>, mention: Mention): void {
    if (opening.terms.length === 0) return
    const known = this.#best(opening, (topic) => !areApart(topic, opening))
    // Only the person can take up again what is done, and only by setting themselves a task or a date.
    if (known?.isDone && (mention.by === 'agent' || opening.promise < 0.7)) return
    if (!known || known.isDone) {
      const fresh = { ...opening, lead: mention, mentions: [mention], touched: mention, isDone: false, showings: 0 }
      this.topics = [...this.topics.filter((topic) => topic !== known), fresh]
      return
    }
    touch(known, mention, opening.content)
    if (mention.by === 'agent' && known.lead.by === 'person') return
    if (opening.promise < Math.min(LIKELY, known.promise)) return
    if (mention.by === 'person') known.showings = Math.min(known.showings, 1)
    const hasDateAhead = (known.due?.ms ?? 0) > mention.atMs && known.promise >= LIKELY
    const saysMore = known.lead.turn < mention.turn || opening.promise > known.promise
    if (opening.due || (saysMore && !hasDateAhead)) {
      const terms = [...new Set([...opening.terms, ...known.terms.slice(0, 2)])]
      Object.assign(known, { isKindDoubtful: false, ...opening, terms, content: known.content, lead: mention })
    }
  }
}

/** The sales report of Wednesday is not the expense report of next month. */
function areApart(a: Opening, b: Opening): boolean {
  const hasOwnThing = (one: Opening, other: Opening): boolean => one.terms.some((term) => !other.terms.includes(term))
  const differInDate = a.due !== undefined && b.due !== undefined && Math.abs(a.due.ms - b.due.ms) > SAME_DAY_MS
  return differInDate && hasOwnThing(a, b) && hasOwnThing(b, a)
}

function addWords(topic: Topic, content: readonly string[]): void {
  topic.content = [...new Set([...topic.content, ...content])].slice(0, WORDS_KEPT)
}

function touch(topic: Topic, mention: Mention, content: readonly string[]): void {
  topic.touched = mention
  if (mention.by === 'person') addWords(topic, content)
  const last = topic.mentions.at(-1)
  const isReaction = mention.by === 'person' && topic.shown && mention.turn - topic.shown.turn === 1
  if (isReaction && !topic.kept && Number.isFinite(topic.showings)) topic.showings = 1
  if (last?.turn !== mention.turn) topic.mentions = [...topic.mentions, mention].slice(-MENTIONS_KEPT)
  else if (mention.by === 'person') {
    Object.assign(last, {
      emotion: Math.max(last.emotion, mention.emotion),
      weight: Math.max(last.weight, mention.weight),
    })
  }
}
