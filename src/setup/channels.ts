import { type ChannelOptions, questionsFolder, routeOf, SERVICES } from '../channels/configured.ts'
import type { Config } from '../config/index.ts'
import type { Plugin } from '../runtime/plugins/plugin.ts'

export type { ChannelOptions }

export async function channelPlugins(config: Config, options: ChannelOptions): Promise<Plugin[]> {
  const configured = await Promise.all(SERVICES.flatMap((service) => service.open(config) ?? []))
  const channels = [...configured, ...(options.channels ?? [])]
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
