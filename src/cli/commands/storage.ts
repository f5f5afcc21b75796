import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { refuse } from '../../core/errors.ts'
import { copyStore } from '../../stores/copy.ts'
import { DataFolder, DEFAULT_DATA_DIR } from '../data-folder.ts'
import { examples } from '../remote/options.ts'
import { storeAddress, storeAt } from '../stores.ts'

const STARTS_PAUSED =
  'A server that starts on it pauses every session that had something open, until "turnwise resume --restored".'

export function addBackup(program: Command): void {
  program
    .command('backup')
    .description('copy the SQLite store to a file, also while a server is running')
    .argument('<file>', 'the copy, which must not exist yet')
    .option('--data <dir>', "the server's data folder", DEFAULT_DATA_DIR)
    .option('--store <file>', 'the SQLite file, if it is not in the data folder')
    .addHelpText('after', '\nExample:\n  turnwise backup monday.db\n  turnwise serve --store monday.db')
    .action(async (file: string, flags: { data: string; store?: string }) => {
      const address = storeAddress(flags.store, new DataFolder(flags.data))
      if (address.kind !== 'sqlite')
        refuse(
          'invalid_input',
          'Back up a PostgreSQL store with pg_dump, which also works while servers are running. After restoring it, run "turnwise restored".',
        )
      const { backUp } = await import('../../stores/sqlite/backup.ts')
      await backUp(address.path, file)
      console.log(`Copied ${address.path} to ${file}.\n${STARTS_PAUSED}`)
    })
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
    .action(async (flags: { data: string; store?: string }) => {
      const address = storeAddress(flags.store, new DataFolder(flags.data))
      const { markRestored } = await import('../restoring.ts')
      await markRestored(address)
      // The address may hold a password.
      console.log(`Marked ${address.kind === 'sqlite' ? address.path : 'the database'} as restored.\n${STARTS_PAUSED}`)
    })
}

export function addMigrate(program: Command): void {
  program
    .command('migrate')
    .description('move the sessions of a stopped SQLite store to PostgreSQL')
    .argument('<url>', 'the postgres:// address to move them to')
    .option('--data <dir>', "the server's data folder", DEFAULT_DATA_DIR)
    .option('--from <file>', 'the SQLite file, if it is not in the data folder')
    .addHelpText('after', '\nThe SQLite file keeps its sessions. If the move is cut off, run it again.')
    .action(async (url: string, flags: { data: string; from?: string }) => {
      const data = new DataFolder(flags.data)
      const path = flags.from ?? data.database
      const target = storeAddress(url, data)
      if (target.kind !== 'postgres') refuse('invalid_input', 'Give the postgres:// address to move the sessions to.')
      if (!existsSync(path))
        refuse('not_found', `There is no database at ${path}. Name its folder with --data, or its file with --from.`)
      const [from, to] = [await storeAt({ kind: 'sqlite', path }), await storeAt(target)]
      try {
        await from.open()
        await to.open()
        const { isMarkedRestored, markRestored } = await import('../restoring.ts')
        const isBackup = await isMarkedRestored(from)
        // Before any session, so that no server can find one without the mark.
        if (isBackup) await markRestored(target)
        const { sessions, events } = await copyStore(from, to, (sofar) => {
          if (process.stderr.isTTY) process.stderr.write(`${sofar.sessions} sessions…\r`)
        })
        console.log(`Moved ${sessions} sessions and ${events} events. Start the servers with --store and that address.`)
        if (isBackup) console.log(`It came from a backup. ${STARTS_PAUSED}`)
      } finally {
        await Promise.all([from.close(), to.close()])
      }
    })
}
