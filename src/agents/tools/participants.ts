import type { Tool } from '../../runtime/agent/agent.ts'

/**
 * What a built-in tool is to participants. Its `describe` has a command or a path, so that must never stand in, not
 * even in a copy of the tool that somebody opens by hand.
 */
export function forParticipants(
  isOpen: boolean,
  wording: string,
): Pick<Tool, 'participants' | 'describeForParticipants'> {
  return { participants: isOpen, describeForParticipants: () => (isOpen ? wording : '') }
}
