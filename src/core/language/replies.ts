import { isBareAssent, plainWords, readTypedApproval, withoutMentions, withPlainDigits } from './phrases.ts'

// The one grammar for replies. What a text means depends on what it replies to, and never on where it was typed.

export const OPTION_LETTERS = ['A', 'B', 'C', 'D'] as const

export interface ReadAnswer {
  choice?: string
  text?: string
}

/** What a person can be asked to decide on, besides a question. */
export type Decidable = 'approval' | 'undo' | 'take_over' | 'pause' | 'held' | 'work'

/** `approve` lets the thing go ahead, and `reject` calls it off. */
export type ReadDecision = { verb: 'approve'; reason?: undefined } | { verb: 'reject'; reason: string }

type Chosen = { index: number; remark: string }

/** What stands between a choice and a remark on it. A hyphen or a full stop inside a word is none: "A.I.", "D-day". */
const SEPARATOR = /^[ \t]*(?:$|\n|[—–:;,!=]|[-.]+(?=\s|$)|<?-+>?\s|(?=[(✓✔✅])|(?=(?:because|since|please|thanks)\b))/i
const LEAD_IN = /^(?:(?:i|we)(?:['’]d| would)? (?:choose|pick|prefer|vote for)|(?:let['’]?s )?go with)\s+/i
/** "b", "B)", "(b)", "[B]", "Option B". The second group is set if it needs no separator. */
const LETTER = /^(?:(?:option|choice|answer)[\s:]+)?[([]?([a-d])(?![\p{L}\p{N}])([)\]])?/iu
/** A letter or a number with nothing but brackets, quotes or a full stop: not "+1", "$2" or "C++". */
const POSITION = /^[\s*_`"'“‘([#,:]*(?:(?:option|choice)[\s:#]+)?([a-d1-4])[\s*_`"'”’)\].,!。]*$/i
/** A number needs a clear break before a remark, since "2 of them" and "1,000" are counts. */
const NUMBER_AND_REMARK = /^(?:(?:option|choice)\s+|#)?([1-4])(?=\s*[,:—–-]\s+\p{L}|\s+because\b)/iu
const LEADING_MENTIONS = /^(?:(?:<(?:@|users\/)[\w/-]+>|@[\p{L}\p{N}_.-]+)[\s,:]+)+/u
/** Words with light punctuation, or a sign of assent. Any other sign may change what they mean. */
const ONLY_WORDS = /^(?:[\p{L}\p{M}\p{N}\s.,!'’"“”*_()。！、👍👌✅]|\p{Emoji_Modifier}|(?<=\p{L})-)*$/u
const LONGEST_CHOICE = 1000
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
function labelled(text: string, options: readonly string[]): Chosen | undefined {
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

function lettered(text: string, options: readonly string[]): Chosen | undefined {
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

/** Among "2", "4" and "8" replicas, "3" is a count, not the third option. */
const hasNumericLabel = (options: readonly string[]): boolean => options.some((label) => /^\p{Nd}/u.test(label))

/** The one label that has just these words, whatever marks it has besides: "ship it" for "🚀 Ship it!". */
function worded(text: string, options: readonly string[]): Chosen | undefined {
  const words = plainWords(text)
  if (words === '' || !ONLY_WORDS.test(withoutMentions(text))) return undefined
  const [index, another] = options.flatMap((label, index) => (plainWords(label) === words ? index : []))
  return index === undefined || another !== undefined ? undefined : { index, remark: '' }
}

function positioned(text: string, options: readonly string[]): Chosen | undefined {
  const bare = text.length > LONGEST_CHOICE ? '' : withoutMentions(withPlainDigits(text.normalize('NFKC')))
  const [marker = '', number] = NUMBER_AND_REMARK.exec(text) ?? []
  const named = number ?? POSITION.exec(bare)?.[1]?.toLowerCase()
  if (named === undefined) return undefined
  if (/[a-d]/.test(named)) return { index: 'abcd'.indexOf(named), remark: '' }
  const remark = number ? remarkOf(text.slice(marker.length)) : ''
  return Number(named) <= options.length && !hasNumericLabel(options) ? { index: Number(named) - 1, remark } : undefined
}

/**
 * Reads a reply to a question as a choice with an optional remark, or else as free text, which loses nothing.
 * A letter beyond the options is still given as the choice, so that it is refused and not misread.
 */
export function readAnswer(written: string, options: readonly string[]): ReadAnswer {
  const whole = written.trim()
  if (options.length === 0) return { text: whole }
  const text = undecorated(whole.replace(LEADING_MENTIONS, ''))
  const found =
    labelled(whole, options) ??
    labelled(text, options) ??
    worded(text, options) ??
    lettered(text, options) ??
    positioned(text, options)
  if (!found || RETRACTION.test(found.remark)) return { text: whole }
  return { choice: OPTION_LETTERS[found.index], text: found.remark || undefined }
}

const GO_AHEADS: Partial<Record<Decidable, string[]>> = {
  take_over: ['take over', 'takeover'],
  pause: ['resume'],
  held: ['send on', 'sendon'],
}

/** Reads a reply to something that waits for a decision. A "yes" ends an undo window, and never gives an approval. */
export function readDecision(text: string, repliedTo: Decidable): ReadDecision | undefined {
  if (repliedTo !== 'approval' && repliedTo !== 'undo') {
    const isGoAhead = !/[?？؟]/.test(text) && GO_AHEADS[repliedTo]?.includes(plainWords(text))
    return isGoAhead ? { verb: 'approve' } : undefined
  }
  const [, reason] = /^\W*reject(?:ed)?\b[\s:,.—–-]*(.*)$/is.exec(text.replace(LEADING_MENTIONS, '')) ?? []
  if (reason !== undefined) return { verb: 'reject', reason }
  // A code may be another action's, so only the session can say what it approves.
  const typed = readTypedApproval(text)
  const isApproval = (typed?.verb === 'approve' && typed.code === null) || (repliedTo === 'undo' && isBareAssent(text))
  return isApproval ? { verb: 'approve' } : undefined
}
