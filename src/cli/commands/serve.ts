import { type Command, InvalidArgumentError } from 'commander'
import type { ServeFlags } from '../serve.ts'
import { DEFAULT_DATA_DIR, withAgentOptions } from './options.ts'

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Expected a number from 0 to 65535.')
  return Number(text)
}

/** An unset shell variable must not come to mean every address, or the current folder. */
function notEmpty(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Expected a value.')
  return text
}

const EXAMPLES = `
Examples:
  turnwise serve                                       the runbook agent, or a model if its API key is set
  turnwise serve --agent ./my-agent.ts                 a module whose default export is an agent
  turnwise serve --agent acp -- opencode acp           a coding agent, behind gates
  turnwise serve --store postgres://localhost/turnwise one of several servers

The first operator's token is TURNWISE_TOKEN, or else it is generated and kept in the data folder.`

export function addServe(program: Command): void {
  withAgentOptions(program.command('serve'))
    .description('run the server and its console')
    .argument('[command...]', 'after --, the command that starts an ACP agent')
    .option('--data <dir>', 'the folder for the database and the token', notEmpty, DEFAULT_DATA_DIR)
    .option(
      '--store <url>',
      'a postgres:// address or a SQLite file (default: TURNWISE_STORE, or a file in the data folder)',
    )
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1)', notEmpty)
    .option('--port <port>', 'the port; 0 picks a free one (default: 4747)', parsePort)
    .addHelpText('after', EXAMPLES)
    .action(async (command: string[], flags: Omit<ServeFlags, 'command'>) => {
      const { serve } = await import('../serve.ts')
      await serve({ ...flags, command })
    })
}

export function addRunbook(program: Command): void {
  program
    .command('runbook')
    .description('Print the sample runbook, to save and edit')
    .addHelpText('after', '\nExample:\n  turnwise runbook > runbook.yaml\n  turnwise serve --runbook runbook.yaml')
    .action(async () => {
      const { SAMPLE_RUNBOOK } = await import('../../agents/runbook/sample.ts')
      process.stdout.write(SAMPLE_RUNBOOK)
    })
}
