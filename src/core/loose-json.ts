import { refuse } from './errors.ts'

type Value = string | null | Value[]

const MOST_CHARS = 4000

/** A quote ends a string only where a value can end, so that an apostrophe or a quote inside it needs no escape. */
const DOUBLE_QUOTED = /["“”„«]((?:\\.|[^\\])*?)["“”»](?=\s*(?:[:\]}]|[,\n]\s*(?:["“”„«'‘’‚\]}]|\w+\s*:)|$))/sy
const SINGLE_QUOTED = /['‘’‚]((?:\\.|[^\\])*?)['‘’](?=\s*(?:[,:\]}\n]|$))/sy
const BARE_NAME = /([\w-]+)/y
const BARE_VALUE = /([^\s"“”„«'‘’‚,[\]{}][^\n,[\]{}"“”]*)/y
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '', f: '' }

/** A backslash that escapes nothing stays, as in a path. */
const withoutEscapes = (text: string): string =>
  text.replace(/\\(?:u([\da-fA-F]{4})|([ntrbf]|[^\p{L}\p{N}]))/gu, (_, code: string | undefined, mark: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[mark] ?? mark),
  )

/** The entries of a flat JSON object as people type it: with curly or single quotes, or none, and a field a line. */
export function readLooseObject(source: string): [string, unknown][] {
  if (source.length > MOST_CHARS) refuse('invalid_input', `A note has ${MOST_CHARS} characters at most.`)
  try {
    return Object.entries(JSON.parse(source))
  } catch {
    return readByHand(source)
  }
}

function readByHand(source: string): [string, Value][] {
  let at = 0

  function match(pattern: RegExp): string | undefined {
    while (/\s/.test(source.charAt(at))) at++
    pattern.lastIndex = at
    const found = pattern.exec(source)
    if (found) at = pattern.lastIndex
    return found?.[1] ?? found?.[0]
  }

  function quoted(): string | undefined {
    const text = match(DOUBLE_QUOTED) ?? match(SINGLE_QUOTED)
    return text && withoutEscapes(text).toWellFormed()
  }

  function scalar(field: string): Value {
    const text = quoted()
    if (text !== undefined) return text
    const bare = match(BARE_VALUE)?.trim() ?? refuse('invalid_input', `${field}: expected a value in quotes.`)
    return bare === 'null' ? null : bare
  }

  function list(field: string): Value[] {
    const items: Value[] = []
    while (!match(/]/y)) {
      items.push(scalar(field))
      match(/,/y)
    }
    return items
  }

  const entries: [string, Value][] = []
  match(/\{/y)
  while (!match(/\}/y)) {
    const place = entries.length > 0 ? `After ${entries.at(-1)?.[0]}` : 'At the start'
    const field = quoted() ?? match(BARE_NAME) ?? refuse('invalid_input', `${place}: expected a field, or "}".`)
    if (!match(/:/y)) refuse('invalid_input', `${field}: expected ":" and a value.`)
    entries.push([field, match(/\[/y) ? list(field) : scalar(field)])
    match(/,/y)
  }
  // A phone puts a full stop for two spaces.
  if (!/^[\s.]*$/.test(source.slice(at)))
    refuse('invalid_input', 'Expected nothing after "}": a message holds one note.')
  return entries
}
