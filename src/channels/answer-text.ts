import { withPlainDigits } from '../core/phrases.ts'
import { hasNumericLabel, OPTION_LETTERS } from '../core/questions.ts'

export interface ReadAnswer {
  choice?: string
  text?: string
}

/** What stands between a choice and a remark on it. A hyphen or a full stop inside a word is none: "A.I.", "D-day". */
const SEPARATOR = /^[ \t]*(?:$|\n|[—–:;,!=]|[-.]+(?=\s|$)|<?-+>?\s|(?=[(✓✔✅])|(?=(?:because|since|please|thanks)\b))/i
const LEAD_IN = /^(?:(?:i|we)(?:['’]d| would)? (?:choose|pick|prefer|vote for)|(?:let['’]?s )?go with)\s+/i
/** "b", "B)", "(b)", "[B]", "Option B". The second group is set if it needs no separator. */
const LETTER = /^(?:(?:option|choice|answer)[\s:]+)?[([]?([a-d])(?![\p{L}\p{N}])([)\]])?/iu
const NUMBER = /^(?:(?:option|choice)\s+|#)?\(?([1-4])[).]?$/i
const ANOTHER_LETTER = /^(?:(?:and|or|then|maybe) )*\(?[A-Da-d](?:[).,]?$|[),] )|\n[ *(-]{0,4}[A-D]\)/
/** A remark that turns the option down, or takes it back: "Staging: no", "A, no wait, B". */
const RETRACTION =
  /^(?:(?:no|nope|no way|never|not (?:this|that)(?: one)?)[ \t]*(?:$|[\n.,;!])|(?:no wait|actually,? no|i meant?|scratch that)\b)/i

const folded = (text: string): string =>
  withPlainDigits(text)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, ' ')
    .replace(/[.!]$/, '')
    .trim()

/** Without a list marker, and without the emphasis or quotes around its first words. */
const undecorated = (text: string): string =>
  text
    .replace(/^(?:[-*+•>]\s+)?(?:\[x\]\s+)?/i, '')
    .replace(/^(\*{1,3}|_{1,3}|`)([^\n]{1,600}?)\1/, '$2')
    .replace(/^["“'‘]([^\n]{1,600}?)["”'’](?!\p{L})/u, '$1')
    .replace(LEAD_IN, '')
    .replace(/^(\w)\\([).])/, '$1$2')

const remarkOf = (rest: string): string => rest.replace(/^[ \t]*(?:[—–:;,!=]|[-.]+(?=\s|$)|<-+|-+>)*/, '').trim()

/** The longest label that the text is, or opens with before a separator. */
function labelled(text: string, options: readonly string[]): { index: number; remark: string } | undefined {
  const labels = options.map(folded)
  const longest = Math.max(...options.map(({ length }) => length))
  for (let end = Math.min(text.length, longest * 2); end > 0; end--) {
    if (!SEPARATOR.test(text.slice(end, end + 40)) || /^(?:\p{L}{2}|\d[,:]\d)/u.test(text.slice(end - 1, end + 2)))
      continue
    const label = folded(text.slice(0, end))
    const exact = options.indexOf(text.slice(0, end))
    const index = exact >= 0 ? exact : labels.indexOf(label)
    const isUnique = exact >= 0 || index === labels.lastIndexOf(label)
    if (index >= 0 && isUnique) return { index, remark: remarkOf(text.slice(end)) }
  }
  return undefined
}

function lettered(text: string, options: readonly string[]): { index: number; remark: string } | undefined {
  const [marker, letter, bracket] = LETTER.exec(text) ?? []
  if (!marker || !letter) return undefined
  const index = 'abcd'.indexOf(letter.toLowerCase())
  const rest = text.slice(marker.length)
  const remark = remarkOf(rest)
  const named = labelled(remark.replace(/^\(([^\n]*)\)$/, '$1'), options)
  // A letter with another option's label, or beside another letter, leaves the choice in doubt.
  if (named) return named.index === index ? named : undefined
  const isChoice = (bracket !== undefined || SEPARATOR.test(rest)) && !ANOTHER_LETTER.test(remark)
  const isStruckOut = /[❌✗👎🚫]\s*$/u.test(remark)
  return isChoice && !isStruckOut ? { index, remark } : undefined
}

/**
 * Reads what somebody wrote as a choice with an optional remark, or else as free text, which loses nothing.
 * A letter beyond the options is still given as the choice, so that it is refused and not misread.
 */
export function readAnswer(written: string, options: readonly string[]): ReadAnswer {
  const whole = written.trim()
  if (options.length === 0) return { text: whole }
  const text = undecorated(whole)
  const number = Number(NUMBER.exec(withPlainDigits(text.normalize('NFKC')))?.[1])
  const isPosition = number <= options.length && !hasNumericLabel(options)
  const found =
    labelled(whole, options) ??
    labelled(text, options) ??
    lettered(text, options) ??
    (isPosition ? { index: number - 1, remark: '' } : undefined)
  if (!found || RETRACTION.test(found.remark)) return { text: whole }
  return { choice: OPTION_LETTERS[found.index], text: found.remark || undefined }
}
