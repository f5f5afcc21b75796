import type { Config } from '../config/index.ts'
import type { Plugin } from '../runtime/plugin.ts'
import { keepKeys, keepSetting } from './keys.ts'
import { keysOfConfig } from './known-keys.ts'
import { settingOf } from './sandbox.ts'

/** While a runtime is open, its config's keys are hidden from commands, and its `sandbox` holds for tools without one. */
export function sandboxPlugin(config: Config, written: unknown): Plugin {
  let releases: (() => void)[] = []
  return {
    name: 'sandbox',
    start() {
      const setting = settingOf(config)
      releases = [keepKeys(keysOfConfig(config, JSON.stringify(written ?? {})))]
      if (setting !== undefined) releases.push(keepSetting(setting))
    },
    close() {
      for (const release of releases) release()
    },
  }
}
