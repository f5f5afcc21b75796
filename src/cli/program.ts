import { Command } from 'commander'
import { TurnwiseError } from '../core/errors.ts'
import { VERSION } from '../version.ts'
import { addAccounts } from './commands/accounts.ts'
import { addAddenda } from './commands/addenda.ts'
import { addAsk } from './commands/ask.ts'
import { addChat } from './commands/chat.ts'
import { addDoctor } from './commands/doctor.ts'
import { addExport, addHandoff } from './commands/documents.ts'
import { addGate } from './commands/gate.ts'
import { addMcp } from './commands/mcp.ts'
import { addPause, addResume } from './commands/pausing.ts'
import { addRunbook, addServe } from './commands/serve.ts'
import { addSessions } from './commands/sessions.ts'
import { addSlack } from './commands/slack.ts'
import { addBackup, addMigrate, addRestored } from './commands/storage.ts'
import { addTokens } from './commands/tokens.ts'
import { addWake } from './commands/wake.ts'

const COMMANDS = [
  addServe,
  addChat,
  addAsk,
  addSessions,
  addExport,
  addHandoff,
  addPause,
  addResume,
  addWake,
  addTokens,
  addAccounts,
  addMcp,
  addDoctor,
  addSlack,
  addGate,
  addRunbook,
  addBackup,
  addRestored,
  addMigrate,
  addAddenda,
]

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
