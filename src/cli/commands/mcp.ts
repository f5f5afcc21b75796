import type { Command } from 'commander'
import type { AskerOptions } from '../remote/asks.ts'
import { examples, withServerOptions } from './options.ts'

export function addMcp(program: Command): void {
  const command = program
    .command('mcp')
    .summary('let any MCP client ask a person')
    .description(
      'Serve the MCP tools "ask", "wait" and "withdraw" on standard input and output, for an agent to start. ' +
        'A running server offers the same over HTTP at /v1/mcp.',
    )
    .option('--as <name>', 'who is asking; each name has its own keys', 'agent')
    .option('--print-token', 'print a token that can ask and not answer, and exit')
  withServerOptions(command)
    .addHelpText(
      'after',
      examples('turnwise mcp --as coder --data /srv/turnwise', 'turnwise mcp --as coder --print-token'),
    )
    .action(async (options: AskerOptions & { printToken?: boolean }) => {
      const { askerToken, remoteAsks } = await import('../remote/asks.ts')
      if (options.printToken) {
        const { runClient } = await import('../remote/run.ts')
        return runClient(options, async () => console.log(await askerToken(options)))
      }
      const { askingServer } = await import('../../server/protocols/mcp/tools.ts')
      const { serveStdio } = await import('@modelcontextprotocol/server/stdio')
      const asks = remoteAsks(options)
      serveStdio(() => askingServer(asks))
    })
}
