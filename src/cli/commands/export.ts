import { type Command, Option } from 'commander'
import type { ExportOptions } from '../remote/documents.ts'
import { examples, withServerOptions } from '../remote/options.ts'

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
    .action(async (sessionId: string, options: ExportOptions) => {
      const { runClient } = await import('../remote/run.ts')
      const { exportSession } = await import('../remote/documents.ts')
      await runClient(options, () => exportSession(sessionId, options))
    })
}
