import { mkdirSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { realPath } from '../../paths.ts'

// What a coding agent needs of its user's, though it is kept from the rest.

/** Variables of model providers and of the agents themselves. */
const PROVIDERS_VARIABLE =
  /_API_KEY$|^(?:ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|OPENCODE|OPENROUTER|QWEN|DASHSCOPE|AZURE_OPENAI)_|^AWS_BEARER_TOKEN_BEDROCK$|^(?:https?|all)_proxy$/i

export const isProvidersVariable = (name: string): boolean => PROVIDERS_VARIABLE.test(name)

const starts = (command: readonly string[], agent: string): boolean =>
  command.some((word) => basename(word).split(/[-@]/)[0] === agent)

/**
 * opencode does not start unless this file exists or can be made. Its folder stays read-only, since the settings there
 * name programs that would run outside the sandbox when a person next uses opencode.
 */
export function prepareSettingsFolder(command: readonly string[], env: NodeJS.ProcessEnv): void {
  if (!starts(command, 'opencode')) return
  const folder = join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config'), 'opencode')
  try {
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, '.gitignore'), 'node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore', {
      flag: 'wx',
    })
  } catch {
    // It is there already, or opencode will say what is wrong.
  }
}

/** The folders in which the agents that we know keep their sessions and their login. */
export function recordFolders(command: readonly string[], env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME || homedir()
  const folders = {
    opencode: [
      env.XDG_DATA_HOME || join(home, '.local/share'),
      env.XDG_STATE_HOME || join(home, '.local/state'),
      env.XDG_CACHE_HOME || join(home, '.cache'),
    ].map((folder) => join(folder, 'opencode')),
    claude: [env.CLAUDE_CONFIG_DIR || join(home, '.claude')],
    codex: [env.CODEX_HOME || join(home, '.codex')],
    gemini: [join(home, '.gemini')],
    qwen: [join(home, '.qwen')],
  }
  return Object.entries(folders).flatMap(([agent, paths]) => (starts(command, agent) ? paths.map(realPath) : []))
}
