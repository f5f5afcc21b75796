import { type TelegramInput, telegramSchema } from '../../config/telegram.ts'
import { parseInput } from '../../runtime/inputs.ts'
import type { Channel } from '../channel.ts'
import { openTelegram } from './channel.ts'

/** The keys of `telegram` in the config, and a name to tell two bots apart. Default: `telegram`. */
export type TelegramOptions = TelegramInput & { name?: string }

/** Conversations, questions and approvals in Telegram. */
export async function telegramChannel({ name, ...options }: TelegramOptions): Promise<Channel> {
  return openTelegram(parseInput(telegramSchema, options, 'telegramChannel'), name)
}
