const WORD = /[\p{L}\p{M}\p{N}]+/gu
const SEGMENTER = new Intl.Segmenter(undefined, { granularity: 'word' })

/** Many titles have these, so they say nothing of what one is about. */
const COMMON = new Set(
  `about after and appointment ask before book buy call check day due finish for from get her his make meet meeting new
  next off our out pay plan review see send the their this visit week with your`.split(/\s+/),
)

/** The text without its case, spacing and punctuation, for comparing. */
export const plainWords = (text: string): string => (text.normalize().toLowerCase().match(WORD) ?? []).join(' ')

/** The words that tell a title from others. */
export function keywordsOf(title: string): string[] {
  return [...SEGMENTER.segment(title.slice(0, 200).normalize().toLowerCase())]
    .map(({ segment }) => segment.replace(/['’]s$/, ''))
    .filter((word) => /\p{L}/u.test(word) && Buffer.byteLength(word) > 2 && !COMMON.has(word))
    .map((word) => word.replace(/(?<=...)s$/, ''))
}

/** Gives a function that finds a quote as it stands in a text. Whoever copies words tidies their case and punctuation. */
export function finderOf(quote: string): (text: string) => string | undefined {
  const words = quote.normalize().match(WORD) ?? []
  if (Buffer.byteLength(words.join('')) < 6) return () => undefined
  const pattern = new RegExp(`${words.join(String.raw`[^\p{L}\p{M}\p{N}]{0,8}`)}[.!?。]?`, 'iu')
  return (text) => pattern.exec(text.normalize())?.[0]
}

/** Words stay words: no emphasis, link or HTML, and no ping of a whole room. */
export const asText = (words: string): string => words.replace(/[\\`*_[\]<>~|&]/g, '\\$&')
