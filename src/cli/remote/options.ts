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
    .option('--token <token>', 'your token (default: TURNWISE_TOKEN, else from the data folder)')
    .option('--data <dir>', 'its data folder', DEFAULT_DATA_DIR)
}

export interface PersonOptions {
  personId?: string
  timeZone?: string
}

export function withPersonOptions(command: Command): Command {
  return command
    .option('--person-id <id>', 'their id in your application (default: the name)')
    .option('--time-zone <zone>', "their time zone, such as Europe/Berlin (default: the config's)")
}

/** For an option that can be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value]

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  $ ${line}`).join('\n')}`
