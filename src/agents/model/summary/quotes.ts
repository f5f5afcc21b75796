import { toMs } from '../../../core/time.ts'
import type { SummaryJob } from '../../../runtime/agent/agent.ts'
import { linesWithin, tokensIn } from '../../../runtime/history/history-size.ts'
import { localTime } from '../prompt/times.ts'
import { speakerOf } from './record.ts'

// A small model's notes lose a dog's name and a locker code among a few pages of other talk. So a summary also has
// lines that no model writes or rewrites: the short messages in which such things are usually given.

const MARK = '> '
const LONGEST_QUOTED = 300
/** A capital in the middle of a sentence, three digits, or a mail address. */
const NAME_OR_NUMBER = /[\p{L},] \p{Lu}\p{Ll}|\p{Nd}{3}|\w@\w/u

const isQuote = (line: string): boolean => line.startsWith(MARK)

export const withoutQuotes = (summary: string): string =>
  summary
    .split('\n')
    .filter((line) => !isQuote(line))
    .join('\n')

/** No line of a model's may pass for a person's own words. */
export const asNotes = (text: string): string => text.replace(/^[> ]*> /gm, '')

/** The earlier quotes and the new ones. Where there is no room for all, the first and the latest stay. */
export function quotesFor({ earlier = '', history, timeZone }: SummaryJob, mostTokens: number): string {
  const quotes = earlier.split('\n').filter(isQuote)
  for (const entry of history) {
    if (entry.type !== 'message' || entry.text.length > LONGEST_QUOTED || !NAME_OR_NUMBER.test(entry.text)) continue
    const { day } = localTime(toMs(entry.at), timeZone)
    quotes.push(`${MARK}${speakerOf(entry, day)}: ${JSON.stringify(entry.text)}`)
  }
  const first = linesWithin(mostTokens / 2, quotes)
  const latest = linesWithin(mostTokens - tokensIn(first.join('\n')), quotes.slice(first.length).reverse())
  return [...first, ...latest.reverse()].join('\n')
}
