import { JSONRepairError, jsonrepair } from 'jsonrepair'
import { refuse } from '../../core/errors.ts'

const MOST_CHARS = 4000
/** The search for each one's end reads all the rest. */
const MOST_UNCLOSED_QUOTES = 10

// jsonrepair mends the structure. It garbles some texts as people type them, as the tests show, so each text is first
// written as a JSON string.

/** A quote ends a text only where a value can end, so that an apostrophe or a quote inside it needs no escape. */
const DOUBLE_QUOTED = /["“”„«]((?:\\.|[^\\])*?)["“”»](?=\s*(?:[:\]}]|[,\n]\s*(?:["“”„«'‘’‚\]}]|\w+\s*:)|$))/
const SINGLE_QUOTED = /['‘’‚]((?:\\.|[^\\])*?)['‘’](?=\s*(?:[,:\]}\n]|$))/
const OPENING_QUOTE = /["“”„«'‘’‚]/
const BARE = /[^\s"“”„«'‘’‚,[\]{}][^\n,[\]{}"“”]*/
const textOr = (bare: string): RegExp => new RegExp(`${DOUBLE_QUOTED.source}|${SINGLE_QUOTED.source}|${bare}`, 'sy')
/** Outside a list, a bare word that follows no colon is a field's name. */
const TEXT = textOr(`(?=\\S)(?<=:\\s*)${BARE.source}`)
const TEXT_IN_LIST = textOr(BARE.source)
/** All that a repair may add or drop. With anything else, such as a colon or a `null`, it would be guessing. */
const PUNCTUATION = /[\s"“”,[\]{}\\]/g
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '', f: '' }

/** A backslash that escapes nothing stays, as in a path. */
const withoutEscapes = (text: string): string =>
  text.replace(/\\(?:u([\da-fA-F]{4})|([ntrbf]|[^\p{L}\p{N}]))/gu, (_, code: string | undefined, mark: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[mark] ?? mark),
  )

function asJsonString([typed, doubleQuoted, singleQuoted]: RegExpExecArray): string {
  const quoted = doubleQuoted ?? singleQuoted
  if (quoted !== undefined) return JSON.stringify(withoutEscapes(quoted).toWellFormed())
  return typed.trim() === 'null' ? 'null' : JSON.stringify(typed.trim())
}

function withJsonStrings(source: string): string {
  let json = ''
  let pattern = TEXT
  let unclosedCount = 0
  for (let at = 0; at < source.length; ) {
    pattern.lastIndex = at
    const text = pattern.exec(source)
    const typed = text?.[0] ?? source.charAt(at)
    if (!text && OPENING_QUOTE.test(typed) && ++unclosedCount > MOST_UNCLOSED_QUOTES)
      refuse('invalid_input', 'Too many quotes are never closed.')
    if (typed === '[' || typed === ']') pattern = typed === '[' ? TEXT_IN_LIST : TEXT
    json += text ? asJsonString(text) : typed
    at += typed.length
  }
  return json
}

/** The entries of a JSON object as people type it: with curly or single quotes, or none, and a field a line. */
export function readLooseObject(source: string): [string, unknown][] {
  if (source.length > MOST_CHARS) refuse('invalid_input', `A note has ${MOST_CHARS} characters at most.`)
  const value = parsed(source) ?? repaired(source)
  // Several values on lines of their own are repaired into a list.
  if (Array.isArray(value)) refuse('invalid_input', 'Expected nothing after "}": a message holds one note.')
  return Object.entries(value)
}

function parsed(source: string): object | undefined {
  try {
    return JSON.parse(source)
  } catch {
    return undefined
  }
}

function repaired(source: string): object {
  // A phone puts a full stop for two spaces.
  const json = withJsonStrings(source.replace(/(?<=\})[\s.]+$/, ''))
  let where = ''
  try {
    const mended = jsonrepair(json)
    if (mended.replace(PUNCTUATION, '') === json.replace(PUNCTUATION, '')) return JSON.parse(mended)
  } catch (error) {
    // On some input the library also overflows the stack, or gives what is no JSON.
    if (error instanceof JSONRepairError)
      where = ` after: ${json.slice(0, error.position).trimEnd().slice(-20).toWellFormed()}`
  }
  return refuse('invalid_input', `Expected one note, as in {title: "Pay rent"}. This one cannot be read${where || '.'}`)
}
