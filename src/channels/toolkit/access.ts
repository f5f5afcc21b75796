import type { AccessConfig } from '../../config/channels.ts'
import type { Person } from '../../core/vocabulary.ts'

const NAME_CHARS = 100

export interface ServiceAccount {
  id: string
  name?: string
  timeZone?: string
}

/** Anybody can choose a display name, so the id is part of what they are called. */
export function shownName({ id, name = '' }: ServiceAccount): string {
  const shown = name
    .replace(/\p{Cc}/gu, ' ')
    .slice(0, NAME_CHARS)
    .toWellFormed()
    .trim()
  return shown ? `${shown} (${id})` : id
}

/** The fields of a message or a press that say who sent it and what they may do, by a config's `accessKeys`. */
export function senderOf(
  { operators, participants, conversations }: AccessConfig,
  account: ServiceAccount,
): { by: Person; stranger: boolean; cardsOnly: boolean } {
  const { id, timeZone } = account
  const isOperator = operators.includes(id)
  return {
    by: { id, name: shownName(account), role: isOperator ? 'operator' : 'participant', timeZone },
    stranger: !isOperator && !participants.includes(id) && conversations !== 'everyone',
    cardsOnly: conversations === 'off',
  }
}
