import type { Config } from '../config/index.ts'
import type { Plugin } from '../runtime/plugin.ts'

export type AddendaOptions = Record<never, never>

export async function addendaPlugins(_config: Config, _options: AddendaOptions): Promise<Plugin[]> {
  return []
}
