import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const source = readFileSync(createRequire(import.meta.url).resolve('@googleapis/chat/build/v1.d.ts'), 'utf8')

/** Each field's type, for each interface that Google's own client declares. */
const INTERFACES = new Map(
  [...source.matchAll(/^ {4}export interface (\S+) [^\n]*\{\n(.*?)^ {4}\}/gms)].map(([, name, body]) => [
    name,
    new Map([...body.matchAll(/^ {8}(\w+)\?: ([\w$]+(?:\[\])?)/gm)].map(([, field, type]) => [field, type])),
  ]),
)

/** The paths at which a value departs from one of those interfaces. */
export function departures(value, type, path = '') {
  if (type.endsWith('[]'))
    return Array.isArray(value) ? value.flatMap((item) => departures(item, type.slice(0, -2), `${path}[]`)) : [path]
  const fields = INTERFACES.get(type)
  if (!fields) return typeof value === type ? [] : [path]
  return Object.entries(value).flatMap(([name, inner]) =>
    fields.has(name) ? departures(inner, fields.get(name), `${path}.${name}`) : [`${path}.${name}`],
  )
}
