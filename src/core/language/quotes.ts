import { fill } from './sentences.ts'

// A chat message's text has its sender's words, and below them what they reply to or pass on: a heading, and lines after "> ".

/** The sentences with which a channel heads a quote. */
export type QuoteHeadings = Record<'quoted' | 'forwarded' | 'ownAuthor', string>

interface QuotingText {
  own: string
  /** The line that says whose words follow. Undefined if nothing is quoted. */
  heading?: string
}

/** Tells the sender's own words from a quote, so that nobody else's can stop the work or consent to it. */
export function splitQuote(text: string, { quoted, forwarded }: QuoteHeadings): QuotingText {
  const lines = text.split('\n')
  const start = lines.findLastIndex(
    (line, index) =>
      !lines[index - 1] && lines[index + 1]?.startsWith('>') && (fits(line, quoted) || fits(line, forwarded)),
  )
  if (start < 0) return { own: text }
  const end = lines.indexOf('', start)
  const own = [...lines.slice(0, start), ...(end < 0 ? [] : lines.slice(end + 1))]
  return { own: own.join('\n').trim(), heading: lines[start] }
}

export function quotesSomebodyElse(text: string, words: QuoteHeadings): boolean {
  const { heading } = splitQuote(text, words)
  return heading !== undefined && heading !== fill(words.quoted, { author: words.ownAuthor })
}

function fits(line: string, template: string): boolean {
  const [before = '', after] = template.split('{author}')
  return after === undefined ? line === before : line.startsWith(before) && line.endsWith(after)
}
