import type { Adapter } from 'chat'
import { z } from 'zod'
import { accessKeys } from '../../config/channels.ts'
import { keysOf } from '../../config/fields.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import { parseInput } from '../../runtime/inputs.ts'
import type { Channel } from '../channel.ts'
import { channelOn } from './channel.ts'
import { profileOf } from './profiles/index.ts'

const flag = z.boolean().optional()
const textBytes = z.int().min(100).optional()

const optionsSchema = keysOf({
  ...accessKeys(z.string("expected an account's id, as a string").min(1)),
  name: z.string().optional(),
  home: z.string().min(1).optional(),
  can: keysOf({
    edit: flag,
    remove: flag,
    react: flag,
    typing: flag,
    sendFile: flag,
    buttons: z.int().min(0).optional(),
    textBytes,
    cardBytes: textBytes,
  }).default({}),
})

export type ChatSdkOptions = z.input<typeof optionsSchema>

/** Chat SDK's own `Adapter` type would refuse an adapter that brings another version of `chat` with it. */
export interface ChatSdkAdapter {
  readonly name: string
  initialize(chat: never): Promise<void>
  handleWebhook(request: Request): Promise<Response>
}

/** A channel on one of Chat SDK's adapters. The adapter must not also be given to a `Chat`. */
export function chatSdkChannel(given: ChatSdkAdapter, options: ChatSdkOptions = {}): Channel {
  if (typeof given?.initialize !== 'function' || typeof given.handleWebhook !== 'function')
    refuse('invalid_input', 'chatSdkChannel: expected an adapter, such as the result of createDiscordAdapter().')
  const adapter = given as Adapter
  const { name = adapter.name, home, can, ...access } = parseInput(optionsSchema, options, 'chatSdkChannel')
  try {
    if (home !== undefined) adapter.decodeThreadId(home)
  } catch (error) {
    refuse('invalid_input', `chatSdkChannel: home: expected one of the adapter's thread ids. ${causeOf(error)}`)
  }
  const changes = Object.fromEntries(Object.entries(can).filter(([, value]) => value !== undefined))
  return channelOn({ adapter, name, home, access, profile: { ...profileOf(adapter.name), ...changes } })
}
