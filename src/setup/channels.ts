import { type ChannelOptions, questionsFolder, routeOf } from '../channels/configured.ts'
import type { Config } from '../config/index.ts'
import type { Plugin } from '../runtime/plugin.ts'

export type { ChannelOptions }

export async function channelPlugins(config: Config, options: ChannelOptions): Promise<Plugin[]> {
  const channels = [...(options.channels ?? [])]
  if (config.googleChat) {
    const { openGoogleChat } = await import('../channels/google-chat/channel.ts')
    channels.unshift(await openGoogleChat(config.googleChat, config.dir))
  }
  const dir = questionsFolder(config, options)
  if (dir !== undefined) {
    const { fileChannel } = await import('../channels/files/index.ts')
    channels.push(fileChannel({ dir, from: config.questions.from }))
  }
  const route = routeOf(config, channels)
  if (channels.length === 0) return []
  const { channelsPlugin } = await import('../channels/plugin.ts')
  return [channelsPlugin(config, channels, route)]
}
