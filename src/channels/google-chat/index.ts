import { type GoogleChatInput, googleChatSchema } from '../../config/channels.ts'
import { parseInput } from '../../runtime/inputs.ts'
import type { Channel } from '../channel.ts'
import { openGoogleChat } from './channel.ts'

/** The keys of `googleChat` in the config, and a name to tell two Chat apps apart. Default: `google-chat`. */
export type GoogleChatOptions = GoogleChatInput & { name?: string }

/** Questions, approvals and conversations in Google Chat. */
export async function googleChatChannel({ name, ...options }: GoogleChatOptions): Promise<Channel> {
  return openGoogleChat(parseInput(googleChatSchema, options, 'googleChatChannel'), '.', name)
}
