import { type Command, Option } from 'commander'
import { STATUSES } from '../../core/vocabulary.ts'
import type { SessionsOptions } from '../remote/sessions.ts'
import { collect, examples, withServerOptions } from './options.ts'

export function addSessions(program: Command): void {
  const command = program
    .command('sessions')
    .summary('list sessions')
    .description('List sessions, the last updated first, with what each needs from you.')
    .option(
      '--needs-you',
      'only those with an approval, an open question, a failure, a pause at a limit or after a restore, or a wait for a person',
    )
    .addOption(new Option('--status <status>', 'only those with this status').choices(STATUSES))
    .option('--search <text>', 'only those where these words were said, or with this in their id, title or goal')
    .option('--owner <person>', 'only those of this person: their id, or me')
    .option('--assignee <operator>', 'only those assigned to this operator: their name or id, or me')
    .addOption(new Option('--unassigned', 'only those that are assigned to nobody').conflicts('assignee'))
    .option('--metadata <key=value>', 'only those with this in their metadata; it can be repeated', collect)
    .option('--limit <count>', 'how many at most', '50')
    .addOption(new Option('--all', 'every one').conflicts('limit'))
    .option('--json', 'print a JSON array')
  withServerOptions(command)
    .addHelpText(
      'after',
      examples(
        'turnwise sessions --needs-you',
        'turnwise sessions --search "march invoice"',
        'turnwise sessions --assignee me --metadata plan=pro',
        "turnwise sessions --status concluded --all --json | jq -r '.[].id'",
      ),
    )
    .action(async (options: SessionsOptions) => {
      const { runClient } = await import('../remote/run.ts')
      const { listSessions } = await import('../remote/sessions.ts')
      await runClient(options, () => listSessions(options))
    })
}
