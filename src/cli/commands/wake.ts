import type { Command } from 'commander'
import type { WakeOptions } from '../remote/wake.ts'
import { runLoaded } from './loaded.ts'
import { examples, type ServerFlags, withServerOptions } from './options.ts'

const load = (): Promise<typeof import('../remote/wake.ts')> => import('../remote/wake.ts')

export function addWake(program: Command): void {
  const command = program
    .command('wake')
    .summary('give the agent a turn, now or later')
    .description('Start a turn in which nobody has spoken, as when a build has ended. Without a time, it starts now.')
    .argument('<session>', 'its id, from "turnwise sessions"')
    .argument('<note>', 'what it is about, for the agent')
    .option('--at <time>', 'such as 2030-01-31T09:00, in the time zone of the person that it is for')
    .option('--in <duration>', 'such as 20m')
    .option('--every <duration>', 'repeat it')
    .option('--cron <fields>', 'repeat it by five cron fields')
    .option('--until <time>', 'when it stops repeating')
    .option('--time-zone <zone>', 'read the times in this zone')
    .option('--key <key>', 'set nothing if this key was used before, so that the command is safe to repeat')
    .option('--for <person>', "the id of the person whose turn it is; by default the session's owner")
    .option('--reminder', 'the person asked for it, so it reaches them at any hour')
    .option('--json', 'print the id and the time as JSON')
  withServerOptions(command)
    .addHelpText(
      'after',
      examples(
        'turnwise wake fix-login "The build has passed" --key build-812',
        'turnwise wake home "Check the backups" --cron "0 9 * * MON"',
      ),
    )
    .action((id: string, note: string, options: ServerFlags & WakeOptions) =>
      runLoaded(options, load, ({ wake }) => wake(id, note, options)),
    )
}
