import type { Config } from '../config/index.ts'
import type { Plugin } from '../runtime/plugin.ts'

export type ChannelOptions = Record<never, never>

export async function channelPlugins(_config: Config, _options: ChannelOptions): Promise<Plugin[]> {
  return []
}
