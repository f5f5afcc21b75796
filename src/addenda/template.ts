import type { Config } from '../config/index.ts'
import { fill } from '../core/sentences.ts'
import { daysBetween, nameDay, timeUntil } from './time.ts'
import type { Candidate } from './topics/candidates.ts'

type Templates = Config['addenda']['templates']

/** People's words stay words: no emphasis, link or HTML, and no ping of a whole room. */
const asText = (words: string): string => words.replace(/[\\`*_[\]<>~|&]/g, '\\$&')

const asSentence = (words: string): string => asText(/[.!?…]$/.test(words) ? words : `${words.replace(/[,:;]$/, '')}.`)

function whenSaid(atMs: number, nowMs: number, timeZone: string): string {
  const day = nameDay(atMs, nowMs, timeZone)
  return day === 'today' ? 'Earlier' : day.charAt(0).toUpperCase() + day.slice(1)
}

function opening({ topic: { kept, lead, kind } }: Candidate, nowMs: number, { addenda, timeZone }: Config): string[] {
  const { templates } = addenda
  if (kept) {
    const { title, state } = kept.note
    return [
      fill(templates.note, { title: asText(title) }),
      state ? fill(templates.noteState, { state: asSentence(state) }) : '',
    ]
  }
  const template = lead.by === 'agent' ? templates.iSaid : kind === 'request' ? templates.youAsked : templates.youSaid
  return [fill(template, { when: whenSaid(lead.atMs, nowMs, timeZone), quote: asSentence(lead.source.quote) })]
}

function nextStep({ topic: { kept, kind, lead, isKindDoubtful }, dueMs }: Candidate): keyof Templates {
  if (kept) return 'noteHelp'
  if (isKindDoubtful) return dueMs === undefined ? 'other' : 'ahead'
  if (kind === 'occasion' && dueMs === undefined) return 'other'
  if (kind === 'project' && lead.by === 'agent') return 'ongoing'
  if (kind === 'request' || (kind !== 'idea' && lead.by === 'agent')) return 'promise'
  return kind === 'occasion' ? 'prepare' : kind
}

function afterItsDate({ topic: { kind, lead, isKindDoubtful } }: Candidate): keyof Templates {
  if (kind === 'request' || lead.by === 'agent') return 'late'
  if (isKindDoubtful) return 'past'
  if (kind === 'waiting') return kind
  return kind === 'task' || kind === 'deadline' ? 'overdue' : 'past'
}

/** The paragraph for a topic: what was said and when, where its date stands, and what could come next. */
export function paragraphFor(candidate: Candidate, nowMs: number, config: Config): string {
  const { templates, showings } = config.addenda
  const { topic, event, dueMs } = candidate
  const due = dueMs === undefined ? '' : nameDay(dueMs, nowMs, config.timeZone)
  const hasPassed = !event && dueMs !== undefined && dueMs < nowMs
  const sentences = opening(candidate, nowMs, config)

  if (event) sentences.push(fill(templates.event, { title: asText(event.title.slice(0, 200)), due }))
  else if (hasPassed) sentences.push(templates[afterItsDate(candidate)])
  // Said today, the quote's own "tomorrow" is still right.
  else if (topic.due?.exact && daysBetween(topic.lead.atMs, nowMs, config.timeZone) > 0) {
    sentences.push(fill(templates.upcoming, { due: timeUntil(topic.due.ms, nowMs, config.timeZone) }))
  }
  if (!hasPassed) sentences.push(templates[nextStep(candidate)])
  if (showings > 1 && topic.showings === showings - 1) sentences.push(templates.last)
  return sentences.filter(Boolean).join(' ')
}
