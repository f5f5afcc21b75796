import { Command } from 'commander'
import { TurnwiseError } from '../core/errors.ts'
import { VERSION } from '../version.ts'
import { addServe } from './commands/serve.ts'

const COMMANDS = [addServe]

export async function run(argv: readonly string[]): Promise<void> {
  const program = new Command('turnwise')
    .description('Turn-taking between people and any AI agent.')
    .version(VERSION)
    .showHelpAfterError('Add --help to see what it takes.')
  for (const add of COMMANDS) add(program)
  try {
    await program.parseAsync(argv)
  } catch (error) {
    if (!(error instanceof TurnwiseError)) throw error
    console.error(error.message)
    process.exit(1)
  }
}
