import type { Adapter } from 'chat'
import type { AccessConfig } from '../../config/channels.ts'
import type { ChannelContext } from '../channel.ts'
import { keyOf } from '../records.ts'
import type { Profile } from './profiles/profile.ts'

/** An adapter, and all that is known of it. */
export interface Bridge {
  adapter: Adapter
  profile: Profile
  access: AccessConfig
  name: string
  home?: string
  context: ChannelContext
}

const PREFIX_CHARS = 12

export const isDirect = (adapter: Adapter, thread: string): boolean => adapter.isDM?.(thread) ?? false

/** Some services number messages for each chat. */
export const uniqueId = (adapter: Adapter, thread: string, id: string): string =>
  `${keyOf(adapter.channelIdFromThreadId(thread)).slice(0, PREFIX_CHARS)}-${id}`

export const adapterId = (uniqueId: string): string => uniqueId.slice(PREFIX_CHARS + 1)
