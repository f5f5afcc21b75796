import { refuse } from '../core/errors.ts'
import type { Person } from '../core/vocabulary.ts'
import type { IncomingMessage } from './channel.ts'
import type { Address } from './conversations.ts'
import { type Hub, isRefusal, threadKey } from './hub.ts'

const COMMANDS_KEPT = 100

export type TakeOverCommand = { type: 'take_over'; force: boolean } | { type: 'give_back' }

/** The commands that were given in a thread. They leave no message in the session that would show a redelivery. */
export interface HeardCommands {
  messageIds: string[]
  /** When the latest was written, by the service's clock. */
  sentMs?: number
}

/** The hyphen is optional, since a service may not allow one in the name of a slash command. */
export function readCommand(text: string): TakeOverCommand | undefined {
  const [isTakeOver, force] = /^\/take[-_]?over(\s+force)?$/i.exec(text.trim()) ?? []
  if (isTakeOver) return { type: 'take_over', force: force !== undefined }
  return /^\/give[-_]?back$/i.test(text.trim()) ? { type: 'give_back' } : undefined
}

/** Whether this was written before the thread's latest command, and is heard only now. */
export async function predatesCommand(hub: Hub, { channel, thread }: Address, sentMs?: number): Promise<boolean> {
  return sentMs !== undefined && sentMs < ((await hub.commands.get(threadKey(channel, thread)))?.sentMs ?? 0)
}

/** Carries out a command once. One that was refused is spent too, or a later reading of the thread would obey it. */
export async function obey(
  hub: Hub,
  address: Address,
  sessionId: string,
  { id, sentMs }: IncomingMessage,
  command: TakeOverCommand & { by: Person },
): Promise<void> {
  const key = threadKey(address.channel, address.thread)
  const { messageIds = [] } = (await hub.commands.get(key)) ?? {}
  if (messageIds.includes(id) || (await predatesCommand(hub, address, sentMs))) return
  const spend = (): Promise<void> =>
    hub.commands.put(key, { messageIds: [...messageIds, id].slice(-COMMANDS_KEPT), sentMs }, sessionId)
  try {
    if (!(await hub.host.state(sessionId))) refuse('not_found', hub.sentences.noConversation)
    await hub.host.dispatch(sessionId, command)
  } catch (error) {
    if (isRefusal(error)) await spend()
    throw error
  }
  await spend()
}
