import type { Command } from 'commander'

// Every start of the program loads this folder, so it only describes the commands. Each loads its code when it is run.

export const DEFAULT_DATA_DIR = '.turnwise'

/** How a client command finds its server. */
export interface ServerFlags {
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

/** The options that say which agent runs, and on which config. */
export function withAgentOptions(command: Command): Command {
  return command
    .option('--agent <agent>', 'runbook, model, acp, or a module whose default export is an agent')
    .option('--model <model>', 'the model, as PROVIDER/NAME')
    .option('--base-url <url>', "an OpenAI-compatible address, such as Ollama's")
    .option('--workdir <dir>', 'the folder that the agent works in')
    .option('--runbook <file>', 'the runbook, in place of the one that is shipped')
    .option('--config <file>', 'the config, as YAML or JSON (default: turnwise.yaml, if there is one)')
}
