import { causeOf } from '../../core/errors.ts'
import type { Json } from '../../core/vocabulary.ts'

/** A copy of the value as the log will give it back. Throws if JSON cannot hold it. */
export function toJson(value: unknown): Json | undefined {
  const json: string | undefined = JSON.stringify(value)
  return json === undefined ? undefined : JSON.parse(json)
}

/** Keeps the head and the tail of a long text: one says what was run, the other how it ended. */
export function capText(text: string, mostChars: number): string {
  if (text.length <= mostChars) return text
  const half = Math.floor(mostChars / 2)
  const head = text.slice(0, half).toWellFormed()
  const tail = text.slice(text.length - half).toWellFormed()
  return `${head}\n[… ${text.length - 2 * half} characters left out …]\n${tail}`
}

/** A tool's return value as it is recorded. The action has run by now, so this never throws. */
export function toOutput(value: unknown, mostChars: number): Json | undefined {
  if (typeof value === 'string') return capText(value, mostChars)
  try {
    const json: string | undefined = JSON.stringify(value, (_, each: unknown) =>
      typeof each === 'bigint' ? String(each) : each,
    )
    if (json === undefined) return undefined
    return json.length > mostChars ? capText(json, mostChars) : JSON.parse(json)
  } catch (error) {
    return `[The tool finished, but its output cannot be stored as JSON: ${causeOf(error)}]`
  }
}
