import { parseConfig } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import { judgeStop } from '../judges/index.ts'
import { isBareStop } from '../judges/stop/bare.ts'
import type { Runtime } from '../runtime/runtime.ts'
import { retentionPlugin } from '../runtime/sessions/retention.ts'
import { startRuntime } from '../runtime/start.ts'
import { sandboxPlugin } from '../sandbox/plugin.ts'
import { searchPlugin } from '../search/plugin.ts'
import { TracesPlugin } from '../traces/plugin.ts'
import { addendaPlugins } from './addenda.ts'
import { channelPlugins } from './channels.ts'
import { judgesFor } from './judges.ts'
import type { RuntimeOptions } from './options.ts'

/** The one place that knows both the runtime and what plugs into it. An optional part loads only if it is switched on. */
export async function assemble(options: RuntimeOptions): Promise<Runtime> {
  const { agent, store, clock, random, logger } = options
  if (typeof store?.append !== 'function') {
    refuse('invalid_config', `createRuntime needs a store, such as sqliteStore('chat.db') from 'turnwise/sqlite'.`)
  }
  if (typeof store.readContent !== 'function') {
    refuse(
      'invalid_config',
      'This store cannot keep attachments. Have its `append` commit the `contents` of each append, add `readContent`, and check it with `describeStore`.',
    )
  }
  const config = parseConfig(options.config, options.configDir)
  const judges = await judgesFor(config, options)
  const plugins = [...(await addendaPlugins(config, options)), ...(await channelPlugins(config, options))]
  if (options.checkpoints) {
    const { CheckpointsPlugin } = await import('../checkpoints/plugin.ts')
    plugins.push(new CheckpointsPlugin(options.checkpoints))
  }
  if (config.retention !== undefined) plugins.push(retentionPlugin(config.retention))
  plugins.push(sandboxPlugin(config, options))
  if (store.searchIndex) plugins.push(searchPlugin())
  plugins.push(new TracesPlugin(agent, store))
  return startRuntime({
    agent,
    store,
    config,
    judges,
    localStopJudge: judgeStop,
    isBareStop,
    plugins,
    clock,
    random,
    logger,
  })
}
