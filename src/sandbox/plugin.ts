import type { Config } from '../config/index.ts'
import { KEYS_ONLY } from '../config/sandbox.ts'
import type { Agent } from '../runtime/agent/agent.ts'
import type { Plugin } from '../runtime/plugins/plugin.ts'
import { keepKeys, keepSetting } from './keys.ts'
import { keysOfConfig } from './known-keys.ts'
import { sandboxOfTool, settingOf } from './sandbox.ts'

interface Options {
  agent: Agent
  /** As it was written. */
  config?: unknown
  channels?: readonly { name: string; home?: string }[]
}

/**
 * Until the runtime closes, its config's keys are hidden from commands, and its `sandbox` holds for tools that have none
 * of their own. That begins at once, since the agent starts before any plugin.
 */
export function sandboxPlugin(config: Config, { agent, config: written = {}, channels = [] }: Options): Plugin {
  const releases = [
    keepKeys(keysOfConfig(config, JSON.stringify(written))),
    keepKeys({ hidden: channels.flatMap(({ name, home }) => (name === 'files' && home ? [home] : [])) }),
    keepSetting(settingOf(config) ?? KEYS_ONLY),
  ]
  return {
    name: 'sandbox',
    // A tool has no `start`. The keys are those of the agent's problems, so that none is shown twice.
    start(host) {
      for (const tool of Object.values(agent.tools ?? {}))
        sandboxOfTool.get(tool.run)?.start({ setProblem: (key, message) => host.setProblem(`agent/${key}`, message) })
    },
    close() {
      for (const release of releases) release()
    },
  }
}
