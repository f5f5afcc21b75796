import { type Command, Option } from 'commander'
import type { ExportOptions } from '../remote/documents.ts'
import { runLoaded } from './loaded.ts'
import { examples, type ServerFlags, withServerOptions } from './options.ts'

const load = (): Promise<typeof import('../remote/documents.ts')> => import('../remote/documents.ts')

export function addExport(program: Command): void {
  const command = program
    .command('export')
    .summary("print a session's transcript or its log")
    .description('Print a whole session: as a Markdown transcript, or as its log, one JSON event a line.')
    .argument('<session>', 'its id, from "turnwise sessions"')
    .addOption(new Option('--format <format>', 'what to print').choices(['markdown', 'jsonl']).default('markdown'))
    .addOption(new Option('--json', 'the same as --format jsonl').implies({ format: 'jsonl' }))
    .option('--for <name>', 'only what this participant may read, so that you can send it to them')
    .option('-o, --output <file>', 'write it to a file, control characters and all')
  withServerOptions(command)
    .addHelpText(
      'after',
      examples(
        'turnwise export retest-42 -o retest-42.md',
        'turnwise export ticket-42 --for Pat',
        'turnwise export retest-42 --json | jq -r .type',
      ),
    )
    .action((sessionId: string, options: ExportOptions) =>
      runLoaded(options, load, ({ exportSession }) => exportSession(sessionId, options)),
    )
}

export function addHandoff(program: Command): void {
  const command = program
    .command('handoff')
    .summary('print what is open in a session')
    .description('Print the handoff note for whoever takes a session over: its open batches, actions and questions.')
    .argument('<session>', 'its id, from "turnwise sessions"')
    .option('--json', 'print JSON instead of Markdown')
  withServerOptions(command)
    .addHelpText('after', examples('turnwise handoff retest-42', 'turnwise handoff retest-42 --json | jq .actions'))
    .action((sessionId: string, options: ServerFlags & { json?: boolean }) =>
      runLoaded(options, load, ({ printHandoff }) => printHandoff(sessionId, options)),
    )
}
