import { existsSync, readFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { parse } from 'yaml'
import { type Config, type ConfigInput, parseConfig } from '../config/index.ts'
import { causeOf, refuse } from '../core/errors.ts'
import { DEFAULT_CONFIG_FILES } from '../sandbox/known-keys.ts'
import { decodeText } from '../text-encoding.ts'

export interface LoadedConfig {
  /** The file that was read, if there is one. */
  file: string | undefined
  /** As it is written there. */
  text: string
  input: ConfigInput
  config: Config
}

/** Reads the named config, or else the one in the working folder. */
export function loadConfig(path?: string): LoadedConfig {
  const file = path ?? DEFAULT_CONFIG_FILES.find((name) => existsSync(name))
  const dir = dirname(resolve(file ?? 'turnwise.yaml'))
  try {
    const text = file === undefined ? '' : readText(file)
    const written = parse(text) ?? {}
    parseConfig(written, dir)
    const input = withServeDefaults(written)
    return { file, text, input, config: parseConfig(input, dir) }
  } catch (error) {
    return refuse('invalid_config', `${file}: ${causeOf(error)}`)
  }
}

/** What a library user opts in to is on under `serve`. */
function withServeDefaults(input: ConfigInput): ConfigInput {
  return {
    memory: true,
    ...input,
    addenda: { enabled: true, ...input.addenda },
    questions: { dir: 'questions', ...input.questions },
  }
}

function readText(file: string): string {
  if (!existsSync(file)) throw new Error('There is no such config file.')
  return decodeText(readFileSync(file))
}
