import { refuse } from '../../core/errors.ts'

const LONGEST_NAME = 64

/** The nearest name that every provider accepts. */
export const asToolName = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, LONGEST_NAME) || '_'

/** Refuses a setting that names a tool which is not there, since a misspelt name would silently do nothing. */
export function requireNamesAmong(names: readonly string[], given: readonly PropertyKey[], key: string): void {
  if (!Array.isArray(given)) refuse('invalid_config', `${key}: expected a list of tools' names.`)
  const unknown = given.map(String).find((name) => !names.includes(name))
  if (unknown === undefined) return
  const expected = names.length > 0 ? `one of ${names.join(', ')}` : 'none, since there are no tools'
  refuse('invalid_config', `${key}.${unknown}: expected ${expected}.`)
}
