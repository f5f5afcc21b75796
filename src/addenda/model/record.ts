import { HOUR_MS, toIso, toMs } from '../../core/time.ts'
import { BYTES_PER_TOKEN, linesWithin, tokensIn } from '../../runtime/history/history-size.ts'
import type { CalendarEvent } from '../calendar/expand.ts'
import type { LinkedNote } from '../check-ins.ts'
import type { AddendumSource } from '../extension/vocabulary.ts'
import type { Showing, Situation, Utterance } from '../situation.ts'
import { describeDay, timeOfDay } from '../time.ts'

/** The most tokens of each part, by the runtime's estimate, which is about a third too high for English. */
const TOKENS = { talk: 3000, summary: 700, notes: 600, events: 300, reminders: 200, shown: 500, ended: 200 }
/** People say more of what is open than the agent does, so further back than this only their messages are kept. */
const TOKENS_WITH_REPLIES = 1500
const TEXT_TOKENS = { reply: 400, message: 250, earlierReply: 100, title: 70 }
/** Only the latest addenda are given with their words. */
const SHOWN_IN_FULL = 3
/** A silence this long ends a sitting. */
const BREAK_MS = 3 * HOUR_MS

export type StandingNote = LinkedNote & { standing: 'due' | 'open' | 'resting' }

/** What a model reads, and what its answer may refer to. */
export interface ModelRecord {
  text: string
  /** Each has the whole of what the model saw of it as its `quote`. The latest comes last. */
  passages: (AddendumSource & { turn: number })[]
  events: Map<string, CalendarEvent>
}

/** Whatever people wrote stays inside one line's quotes, so it cannot pass for a part of the record. */
const quoted = (text: string): string => JSON.stringify(text.replace(/[\s\p{Cc}]+/gu, ' ').trim())

/** The start and the end, where a text says what it is about and what comes next. */
function cut(text: string, tokens: number): string {
  const bytes = tokens * BYTES_PER_TOKEN
  if (text.length <= bytes && Buffer.byteLength(text) <= bytes) return text
  const head = Buffer.from(text.slice(0, bytes)).subarray(0, bytes * 0.6)
  const tail = Buffer.from(text.slice(-bytes)).subarray(-bytes * 0.4)
  return `${head} […] ${tail}`.replaceAll('\uFFFD', '')
}

function latestTalk(talk: readonly Utterance[]): Utterance[] {
  const kept: Utterance[] = []
  let used = 0
  for (const utterance of talk.toReversed()) {
    const isReply = utterance.kind === 'reply'
    if (utterance.text.trim() === '' || (isReply && used > TOKENS_WITH_REPLIES)) continue
    const text = cut(utterance.text, isReply ? TEXT_TOKENS.earlierReply : TEXT_TOKENS.message)
    used += tokensIn(`person: ${quoted(text)}`)
    if (used > TOKENS.talk) break
    kept.push({ ...utterance, text })
  }
  return kept.reverse()
}

function talkLines(talk: readonly Utterance[], { now, reply, timeZone }: Situation): string[] {
  const all = [...talk, { kind: 'reply', ...now, text: cut(reply, TEXT_TOKENS.reply) }]
  const starts = all.map(({ atMs }, index) => index === 0 || atMs - (all[index - 1]?.atMs ?? 0) >= BREAK_MS)
  const current = starts.lastIndexOf(true)
  return all.flatMap(({ kind, atMs, text }, index) => {
    const line = `${kind === 'message' ? 'person' : index === talk.length ? 'your reply just now' : 'you'}: ${quoted(text)}`
    if (!starts[index]) return [line]
    const name = index === current ? 'Current sitting' : 'Sitting'
    return [`## ${name}, ${describeDay(atMs, now.atMs, timeZone)} ${timeOfDay(atMs, timeZone)}`, line]
  })
}

const titled = (title: string): string => quoted(cut(title, TEXT_TOKENS.title))

/** To give the model more to read, add it to `Situation`, and a section for it here. */
export function recordOf(situation: Situation, notes: readonly StandingNote[]): ModelRecord {
  const { now, timeZone, summary, shown, muted } = situation
  const day = (ms: number): string => describeDay(ms, now.atMs, timeZone)
  const when = ({ startMs, allDay }: CalendarEvent): string =>
    allDay ? day(startMs) : `${day(startMs)} ${timeOfDay(startMs, timeZone)}`

  function noteLine({ note, standing, event }: StandingNote): string {
    const state = note.state ? `, state ${titled(note.state)}` : ''
    const link = event ? `, for the event ${titled(event.title)} on ${when(event)}` : ''
    return `id ${quoted(note.topic_id)}, ${standing}: ${titled(note.title)}${state}${link}, written ${day(toMs(note.last_update))}`
  }
  function shownLine({ atMs, topic, text, useful }: Showing, index: number): string {
    const rating = useful === undefined ? '' : useful ? ', rated useful' : ', rated not useful, so ended'
    return `${day(atMs)}${rating}: ${titled(topic.title)}${index < SHOWN_IN_FULL ? `, ${quoted(cut(text, TEXT_TOKENS.earlierReply))}` : ''}`
  }

  const ranked = ['due', 'open', 'resting'].flatMap((rank) =>
    notes.filter(({ standing }) => standing === rank).reverse(),
  )
  const eventLines = linesWithin(
    TOKENS.events,
    situation.events.values().map((event, index) => `id "e${index + 1}": ${titled(event.title)} on ${when(event)}`),
  )
  const summaryText = summary && cut(summary.text, TOKENS.summary)
  const talk = latestTalk(situation.talk)
  const sections = {
    'Summary of older talk': summaryText ? [quoted(summaryText)] : [],
    Talk: talkLines(talk, situation),
    "The person's notes": linesWithin(TOKENS.notes, ranked.values().map(noteLine)),
    Calendar: eventLines,
    'Reminders that are set, whose matters need no addendum': linesWithin(
      TOKENS.reminders,
      situation.reminders.map(({ note, dueAt }) => `${day(toMs(dueAt))}: ${titled(note)}`),
    ),
    'Addenda so far, the latest first': linesWithin(TOKENS.shown, shown.toReversed().values().map(shownLine)),
    'Ended: done or dismissed': linesWithin(TOKENS.ended, muted.map(({ title }) => titled(title)).reverse()),
    Now: [`${day(now.atMs)} ${timeOfDay(now.atMs, timeZone)}. Answer with the JSON.`],
  }

  const passages: ModelRecord['passages'] = talk.map(({ kind, id, turn, atMs, text }) => ({
    kind,
    id,
    turn,
    at: toIso(atMs),
    quote: text,
  }))
  if (summary && summaryText) {
    const { throughTurn: turn, at } = summary
    passages.unshift({ kind: 'summary', id: `t${turn}`, turn, at, quote: summaryText })
  }
  return {
    text: Object.entries(sections)
      .flatMap(([heading, lines]) => (lines.length > 0 ? [[`# ${heading}`, ...lines].join('\n')] : []))
      .join('\n\n'),
    passages,
    events: new Map(situation.events.slice(0, eventLines.length).map((event, index) => [`e${index + 1}`, event])),
  }
}
