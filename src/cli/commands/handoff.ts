import type { Command } from 'commander'
import { examples, type ServerOptions, withServerOptions } from '../remote/options.ts'

export function addHandoff(program: Command): void {
  const command = program
    .command('handoff')
    .summary('print what is open in a session')
    .description('Print the handoff note for whoever takes a session over: its open batches, actions and questions.')
    .argument('<session>', 'its id, from "turnwise sessions"')
    .option('--json', 'print JSON instead of Markdown')
  withServerOptions(command)
    .addHelpText('after', examples('turnwise handoff retest-42', 'turnwise handoff retest-42 --json | jq .actions'))
    .action(async (sessionId: string, options: ServerOptions & { json?: boolean }) => {
      const { runClient } = await import('../remote/run.ts')
      const { printHandoff } = await import('../remote/documents.ts')
      await runClient(options, () => printHandoff(sessionId, options))
    })
}
