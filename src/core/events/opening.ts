import { openMessages } from '../messages/load.ts'
import type { SessionState } from '../state/index.ts'
import type { ControlUse } from './messages.ts'

// A session's opening is the start of its first message, as that message reads now, unless it was withdrawn.

const OPENING_LENGTH = 120

type Change = Pick<SessionState, 'opening' | 'openers'>

/** One that the runtime used says nothing of the subject. */
export const mayOpen = (control: ControlUse | undefined): boolean => !control || control === 'take_over'

/** What a message's text offers as a session's stand-in title. */
export const openingOf = (text: string): string | null => text.slice(0, OPENING_LENGTH).toWellFormed().trim() || null

const withOpeners = (openers: SessionState['openers']): Change => ({
  openers,
  opening: openers.find(({ opening }) => opening !== null)?.opening ?? null,
})

/** `state` is from before the message came. */
export function addOpener(state: SessionState, id: string, text: string): Partial<Change> {
  const { opening, openers } = state
  if (opening !== null && openers.length === 0) return {}
  const changeable = new Set(openMessages(state).map((message) => message.id))
  const left = openers.filter((opener) => opener.opening !== null || changeable.has(opener.id))
  const settled = left.findIndex((opener) => !changeable.has(opener.id))
  if (settled === 0) return { openers: [] }
  return withOpeners(settled > 0 ? left.slice(0, settled + 1) : [...left, { id, opening: openingOf(text) }])
}

export const editOpener = ({ openers }: SessionState, id: string, text: string): Partial<Change> =>
  openers.length === 0
    ? {}
    : withOpeners(openers.map((opener) => (opener.id === id ? { id, opening: openingOf(text) } : opener)))

export const dropOpeners = ({ openers }: SessionState, ids: readonly string[]): Partial<Change> =>
  openers.length === 0 ? {} : withOpeners(openers.filter(({ id }) => !ids.includes(id)))
