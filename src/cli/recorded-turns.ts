import type { ReplayedConversation } from '../addenda/replay.ts'
import { readTime } from '../addenda/time.ts'
import { causeOf } from '../core/errors.ts'
import { plural } from './terminal/layout.ts'

const ROLES = ['user', 'assistant']
/** Exports hold these too, and nobody expects them to be replayed. */
const SILENT_ROLES = ['system', 'developer', 'tool']
const ISO_DAY = /^\d{4}-\d\d-\d\d/
const DAY_OR_MONTH_FIRST = /^\d\d?[/.-]\d\d?[/.-]\d/

/** `Date` would read a time without an offset in the host's zone, and 01/02 as January. */
function timeOf(at: string | number, timeZone: string): number {
  if (typeof at === 'number') return at
  const text = at.trim()
  if (DAY_OR_MONTH_FIRST.test(text)) throw new Error('its day and month could be either way round')
  return ISO_DAY.test(text) && !/(?:UTC|GMT)$| [+-]\d+$/.test(text) ? readTime(text, timeZone) : Date.parse(text)
}

/** The conversations with plain roles and with instants. It throws for a time that it would have to guess. */
export function tidied(conversations: readonly ReplayedConversation[], timeZone: string): ReplayedConversation[] {
  return conversations.map(({ id, turns }) => ({
    id,
    turns: turns.map(({ at, role, text }, index) => {
      try {
        return { at: timeOf(at, timeZone), role: role.trim().toLowerCase(), text }
      } catch (error) {
        throw new Error(`${id}, turn ${index}: "${at}" is no ISO time such as 2030-01-31T09:00Z: ${causeOf(error)}`)
      }
    }),
  }))
}

const looksLikeSeconds = (at: string | number): boolean => Number(at) >= 1e9 && Number(at) < 1e10

/** What would make the figures of a replay mislead. */
export function doubtsAbout(conversations: readonly ReplayedConversation[]): string[] {
  const turns = conversations.flatMap((conversation) => conversation.turns)
  if (turns.length === 0) return ['The file holds no turns.']
  const strangers = turns.filter(({ role }) => !ROLES.includes(role) && !SILENT_ROLES.includes(role))
  const roles = [...new Set(strangers.map(({ role }) => `"${role}"`))].slice(0, 3).join(', ')
  return [
    roles && `Left out ${plural(strangers.length, 'turn')} by ${roles}: a role is "user" or "assistant".`,
    turns.every(({ at }) => looksLikeSeconds(at)) ? 'The times look like seconds, but are read as milliseconds.' : '',
  ].filter(Boolean)
}
