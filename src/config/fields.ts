import { z } from 'zod'
import { EXPECTED_DURATION, parseDuration } from './duration.ts'

/** A duration string, read as milliseconds. */
export const duration = z.string({ error: EXPECTED_DURATION }).transform((text, context) => {
  const ms = parseDuration(text)
  if (ms === undefined) context.addIssue({ code: 'custom', message: EXPECTED_DURATION })
  return ms ?? z.NEVER
})

export const positiveDuration = duration.refine((ms) => ms > 0, 'expected a duration above zero')

export const count = z.int().positive()

/** A person's zone is checked on each request, and making a format costs more than the rest of the check. */
const knownZones = new Set<string>()
const MOST_KNOWN_ZONES = 1000

function isTimeZone(timeZone: string): boolean {
  if (knownZones.has(timeZone)) return true
  try {
    new Intl.DateTimeFormat('en', { timeZone })
    if (knownZones.size < MOST_KNOWN_ZONES) knownZones.add(timeZone)
    return true
  } catch {
    return false
  }
}

export const timeZone = z.string().refine(isTimeZone, 'expected an IANA time zone, such as "Europe/Madrid"')

export const currencyCode = z.string().regex(/^[A-Z]{3}$/, 'expected a currency code, such as "USD"')

/** A list whose length is checked before its items, so that a long one is refused at once and in one line. */
export function listOf<Item extends z.ZodType>(item: Item, most: number): z.ZodType<z.output<Item>[], z.input<Item>[]> {
  const counted = z.array(z.unknown()).max(most, `expected ${most} at most`) as z.ZodType<
    z.input<Item>[],
    z.input<Item>[]
  >
  return counted.pipe(z.array(item))
}

/** An object that refuses an unknown key, and names the ones that it knows. */
export function keysOf<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const expected = Object.keys(shape).join(', ')
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `unknown key; expected ${expected ? `one of ${expected}` : 'none'}`
        : undefined,
  })
}

const MOST_FAULTS_LISTED = 5
const LONGEST_PATH = 80

/** The first few faults, each as `path.to.key: what was expected`. A path is the sender's own text, so it is cut. */
export function describeIssues({ issues }: Pick<z.ZodError, 'issues'>, most = MOST_FAULTS_LISTED): string {
  const lines = issues.slice(0, most).flatMap((issue) => {
    const keys = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, most) : undefined
    const message = describeFault(issue)
    const paths = keys?.map((key) => [...issue.path, key]) ?? [issue.path]
    return paths.map((path) => (path.length > 0 ? `${describePath(path)}: ${message}` : message))
  })
  const count = issues.reduce((sum, issue) => sum + (issue.code === 'unrecognized_keys' ? issue.keys.length : 1), 0)
  return [...lines.slice(0, most), ...(count > most ? [`And ${count - most} more.`] : [])].join('\n')
}

/** A validator's own wording, such as "Too big: expected string to have <=500 characters", in plain words. */
export function describeFault({ message }: { message: string }): string {
  const [, size, kind, sign, orEqual, limit, unit] =
    /^Too (big|small): expected (\w+) to (?:have|be) ([<>])(=?)(\S+)( \w+)?$/.exec(message) ?? []
  if (!size) return message.replace(/^Invalid (?:input|option): /, '')
  const isOver = sign === '<'
  if (unit && !isOver && limit === '1') return `empty; expected ${kind === 'string' ? 'some text' : 'at least one'}`
  const fault = unit ? (isOver ? 'long' : 'short') : isOver ? 'large' : 'small'
  const amount = `${limit}${unit ?? ''}`
  const bound = orEqual ? `${amount} at ${isOver ? 'most' : 'least'}` : `${isOver ? 'less' : 'more'} than ${amount}`
  return `too ${fault}; expected ${bound}`
}

function describePath(path: readonly PropertyKey[]): string {
  const cut = (key: string): string => (key.length > LONGEST_PATH ? `${key.slice(0, LONGEST_PATH)}…` : key)
  return z.core.toDotPath(path.map((key) => (typeof key === 'string' ? cut(key) : key)))
}
