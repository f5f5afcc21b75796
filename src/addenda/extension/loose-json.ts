import { JSONRepairError, jsonrepair } from 'jsonrepair'
import { refuse } from '../../core/errors.ts'

const MOST_CHARS = 4000

// jsonrepair mends the structure. It garbles some texts as people type them, as the tests show, so each text is first
// written as a JSON string.

/** A quote ends a text only where a value can end, so that an apostrophe or a quote inside it needs no escape. */
const DOUBLE_QUOTED = /["“”„«]((?:\\.|[^\\])*?)["“”»](?=\s*(?:[:\]}]|[,\n]\s*(?:["“”„«'‘’‚\]}]|\w+\s*:)|$))/
const SINGLE_QUOTED = /['‘’‚]((?:\\.|[^\\])*?)['‘’](?=\s*(?:[,:\]}\n]|$))/
const BARE_VALUE = /(?=[^\s"“”„«'‘’‚,[\]{}])(?:(?<=:\s*)[^\n,[\]{}"“”]+|(?<=[[,\n]\s*)[^\n,:[\]{}"“”]+(?=[\n,\]]))/
const TEXT = new RegExp([DOUBLE_QUOTED, SINGLE_QUOTED, BARE_VALUE].map(({ source }) => source).join('|'), 'gs')
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '', f: '' }

/** A backslash that escapes nothing stays, as in a path. */
const withoutEscapes = (text: string): string =>
  text.replace(/\\(?:u([\da-fA-F]{4})|([ntrbf]|[^\p{L}\p{N}]))/gu, (_, code: string | undefined, mark: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[mark] ?? mark),
  )

function asJsonString(typed: string, doubleQuoted?: string, singleQuoted?: string): string {
  const quoted = doubleQuoted ?? singleQuoted
  if (quoted !== undefined) return JSON.stringify(withoutEscapes(quoted).toWellFormed())
  return typed.trim() === 'null' ? 'null' : JSON.stringify(typed.trim())
}

/** The entries of a JSON object as people type it: with curly or single quotes, or none, and a field a line. */
export function readLooseObject(source: string): [string, unknown][] {
  if (source.length > MOST_CHARS) refuse('invalid_input', `A note has ${MOST_CHARS} characters at most.`)
  const value = parsed(source) ?? JSON.parse(repaired(source))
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

function repaired(source: string): string {
  // A phone puts a full stop for two spaces.
  const json = source.replace(/(?<=\})[\s.]+$/, '').replace(TEXT, asJsonString)
  try {
    return jsonrepair(json)
  } catch (error) {
    if (!(error instanceof JSONRepairError)) throw error
    const before = json.slice(0, error.position).trimEnd().slice(-20).toWellFormed()
    return refuse(
      'invalid_input',
      `Expected one note, as in {title: "Pay rent"}. This one cannot be read after: ${before}`,
    )
  }
}
