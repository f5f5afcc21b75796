import type { Command } from 'commander'
import { DEFAULT_DATA_DIR, examples } from './options.ts'

const load = (): Promise<typeof import('../storage.ts')> => import('../storage.ts')

export function addBackup(program: Command): void {
  program
    .command('backup')
    .description('copy the SQLite store to a file, also while a server is running')
    .argument('<file>', 'the copy, which must not exist yet')
    .option('--data <dir>', "the server's data folder", DEFAULT_DATA_DIR)
    .option('--store <file>', 'the SQLite file, if it is not in the data folder')
    .addHelpText('after', '\nExample:\n  turnwise backup monday.db\n  turnwise serve --store monday.db')
    .action(async (file: string, flags: { data: string; store?: string }) => (await load()).backUpStore(file, flags))
}

export function addRestored(program: Command): void {
  program
    .command('restored')
    .summary('mark a store that you have restored by other means')
    .description(
      'Mark a store that was restored with pg_restore, from a disk snapshot or from a copied file, so that nothing in ' +
        'it is done twice. Run it before any server starts. A copy that "turnwise backup" made is marked already.',
    )
    .option('--data <dir>', "the server's data folder", DEFAULT_DATA_DIR)
    .option('--store <url|file>', 'a postgres:// address, or the SQLite file (default: TURNWISE_STORE)')
    .addHelpText('after', examples('turnwise restored --store postgres://localhost/turnwise'))
    .action(async (flags: { data: string; store?: string }) => (await load()).markStoreRestored(flags))
}

export function addMigrate(program: Command): void {
  program
    .command('migrate')
    .description('move the sessions of a stopped SQLite store to PostgreSQL')
    .argument('<url>', 'the postgres:// address to move them to')
    .option('--data <dir>', "the server's data folder", DEFAULT_DATA_DIR)
    .option('--from <file>', 'the SQLite file, if it is not in the data folder')
    .addHelpText('after', '\nThe SQLite file keeps its sessions. If the move is cut off, run it again.')
    .action(async (url: string, flags: { data: string; from?: string }) => (await load()).migrateStore(url, flags))
}
