import type { Decision } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { Incoming } from './incoming.ts'
import { excessOf, isLight, type Load, loadOf, openMessages } from './load.ts'

/** Each stop makes room for new messages, so those that it holds need a limit of their own. */
const MOST_HELD = 2000

export function requireRoom({ state, settings }: Decision, count: number): void {
  const undelivered = state.batches.reduce((sum, { messages }) => sum + messages.length, 0)
  if (undelivered + count <= settings.limits.undelivered) return
  refuse('too_many_messages', `This session already has ${undelivered} undelivered messages. Wait, or withdraw some.`)
}

export function requireRoomForNew(decision: Decision, message: Incoming): void {
  const { length } = decision.state.held
  if (length >= Math.max(MOST_HELD, 2 * decision.settings.limits.undelivered))
    refuse('too_many_messages', `This session already has ${length} held messages. Release or withdraw some.`)
  requireRoom(decision, 1)
  requireRoomForLoad(decision, loadOf([message]))
}

export function requireRoomForLoad({ state, settings: { limits } }: Decision, added: Load): void {
  if (isLight(added)) return
  const most = { chars: limits.undeliveredChars, bytes: limits.undeliveredBytes }
  const excess = excessOf(loadOf(openMessages(state)), added, most)
  if (excess)
    refuse(
      'too_many_messages',
      `A session can have ${excess} at most in messages that wait for the agent. Wait, or withdraw some.`,
    )
}
