import type { Command } from 'commander'
import type { DoctorOptions } from '../doctor/index.ts'
import { DEFAULT_DATA_DIR, examples, withAgentOptions } from './options.ts'

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .summary('check the setup, and say what to fix')
    .description(
      'Check Node, the config, the store, the sandbox, the agent, the model, the channels and the calendars, and say what to fix. ' +
        'Give it the options that you give "serve". It changes nothing, and works while a server runs. ' +
        'It exits with 1 if a check fails.',
    )
    .argument('[command...]', 'after --, the command that starts an ACP agent')
  withAgentOptions(command)
    .option('--data <dir>', 'the data folder', DEFAULT_DATA_DIR)
    .option('--store <url>', 'a postgres:// address or a SQLite file (default: TURNWISE_STORE, or the data folder)')
    .option('--json', 'print the findings as a JSON array')
    .addHelpText('after', examples('turnwise doctor', 'turnwise doctor --config /etc/turnwise.yaml --json'))
    .action(async (agentCommand: string[], options: DoctorOptions) => {
      const { doctor } = await import('../doctor/index.ts')
      process.exitCode = await doctor({ ...options, command: agentCommand })
    })
}
