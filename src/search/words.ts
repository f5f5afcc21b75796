// What counts as a word, and when two are the same. No database has a say in it, so all stores find the same.

/** A character with the marks that follow it, unless it is plain ASCII. */
const CLUSTER = /.?[\p{M}\uff9e\uff9f\u1160-\u11ff]{1,30}|\P{ASCII}/gsu
/** Accents, Hebrew and Arabic vowel points, and what is invisible. Other marks, as in Hindi or Thai, are letters. */
const IGNORED =
  /[\u0300-\u036f]|[\u1dc0-\u1dff]|[\u064b-\u065f]|\u0670|\u0640|(?=\p{M})\p{sc=Hebrew}|(?!\u200b)\p{Default_Ignorable_Code_Point}/gu
/** Unicode takes these for letters of their own, but people who lack the key type the plain ones. */
const PLAIN: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', ð: 'd', ħ: 'h', æ: 'ae', œ: 'oe', þ: 'th' }

/** Scripts in which no space says where a word begins. Korean joins its words too often to go by spaces. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan']
  .map((script) => `\\p{sc=${script}}`)
  .join('')
const IN_WORD = '[\\p{L}\\p{N}\\p{M}]'
const IN_RUN = `[[${IN_WORD}&&[${UNSPACED}ー]]\\p{Extended_Pictographic}]`
const WORD = new RegExp(`${IN_RUN}+|[${IN_WORD}--${IN_RUN}]+`, 'gv')
const RUN = new RegExp(`^${IN_RUN}`, 'v')

const FOLDS_KEPT = 20_000
const folds = new Map<string, string>()

function foldCluster(cluster: string): string {
  const known = folds.get(cluster)
  if (known !== undefined) return known
  // By way of capitals, "ß" becomes "ss" and "ı" becomes "i". A sigma is the same at the end of a word.
  const bare = cluster.normalize('NFKD').replace(IGNORED, '').toLowerCase().toUpperCase()
  const folded = Array.from(bare, (capital) => PLAIN[capital.toLowerCase()] ?? capital.toLowerCase())
    .join('')
    .normalize('NFC')
  if (folds.size >= FOLDS_KEPT) folds.clear()
  folds.set(cluster, folded)
  return folded
}

const wordsIn = (text: string): string[] => text.replace(CLUSTER, foldCluster).toLowerCase().match(WORD) ?? []

/** A run of a script without spaces, which is matched anywhere. Any other word is matched from its start. */
export const isRun = (word: string): boolean => word.charCodeAt(0) > 0x7f && RUN.test(word)

/** A text's words without case and accents, each once and after a space. */
export const wordsOf = (text: string): string => ` ${[...new Set(wordsIn(text))].join(' ')}`

/** What a text's `wordsOf` must all contain for it to match this search. */
export const needlesOf = (search: string): string[] =>
  [...new Set(wordsIn(search))].map((word) => (isRun(word) ? word : ` ${word}`))

export interface WordOccurrence {
  needle: string
  start: number
  end: number
}

/** Where the needles are in the text as it was written, by their start. */
export function occurrencesIn(text: string, needles: readonly string[]): WordOccurrence[] {
  const { folded, starts } = foldWithStarts(text)
  const found: WordOccurrence[] = []
  function add(needle: string, from: number, length: number): void {
    let to = from + length
    // One character can fold to several, and is marked whole.
    while (starts && to < folded.length && starts[to] === starts[to - 1]) to++
    found.push({ needle, start: starts?.[from] ?? from, end: starts?.[to] ?? to })
  }
  const beginnings = needles.filter((needle) => !isRun(needle)).map((needle) => [needle, needle.slice(1)] as const)
  if (beginnings.length > 0) {
    for (const { 0: word, index } of folded.matchAll(WORD))
      for (const [needle, beginning] of beginnings) if (word.startsWith(beginning)) add(needle, index, beginning.length)
  }
  for (const run of needles.filter(isRun))
    for (let at = folded.indexOf(run); at >= 0; at = folded.indexOf(run, at + run.length)) add(run, at, run.length)
  return found.sort((a, b) => a.start - b.start)
}

/** `starts` has the place in the text of each folded character, and of the end. ASCII needs none. */
function foldWithStarts(text: string): { folded: string; starts?: number[] } {
  const starts: number[] = []
  let passed = 0
  const folded = text.replace(CLUSTER, (cluster: string, index: number) => {
    while (passed < index) starts.push(passed++)
    const fold = foldCluster(cluster)
    for (let count = 0; count < fold.length; count++) starts.push(index)
    passed += cluster.length
    return fold
  })
  if (passed === 0) return { folded: folded.toLowerCase() }
  while (passed <= text.length) starts.push(passed++)
  return { folded: folded.toLowerCase(), starts }
}
