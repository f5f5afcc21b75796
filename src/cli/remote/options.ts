import type { Command } from 'commander'
import { DEFAULT_DATA_DIR } from '../data-folder.ts'

/** How a client command finds its server. */
export interface ServerOptions {
  url?: string
  token?: string
  data: string
}

export function withServerOptions(command: Command): Command {
  return command
    .optionsGroup('Finding the server:')
    .option('--url <address>', 'its address (default: TURNWISE_URL, else from the data folder)')
    .option('--token <token>', 'its token (default: TURNWISE_TOKEN, else from the data folder)')
    .option('--data <dir>', 'its data folder', DEFAULT_DATA_DIR)
}

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  $ ${line}`).join('\n')}`
