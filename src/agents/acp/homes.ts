import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { realPath } from '../../sandbox/paths.ts'

// What a coding agent needs of its user's, though it is kept from the rest.

/** Variables of model providers and of the agents themselves. */
const PROVIDERS_VARIABLE =
  /_API_KEY$|^(?:ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|OPENCODE|OPENROUTER|QWEN|DASHSCOPE|AZURE_OPENAI)_|^AWS_BEARER_TOKEN_BEDROCK$|^(?:https?|all)_proxy$/i

export const isProvidersVariable = (name: string): boolean => PROVIDERS_VARIABLE.test(name)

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
  const isStarted = (agent: string): boolean => command.some((word) => basename(word).split(/[-@]/)[0] === agent)
  return Object.entries(folders).flatMap(([agent, paths]) => (isStarted(agent) ? paths.map(realPath) : []))
}
