import { type Command, Option } from 'commander'
import { MODES } from '../../core/vocabulary.ts'
import type { ChatOptions } from '../chat/index.ts'
import { examples, withAgentOptions, withServerOptions } from './options.ts'

export function addChat(program: Command): void {
  const command = program
    .command('chat')
    .summary('talk to the agent in this terminal')
    .description(
      'Talk to the agent. You can type while it writes; Esc stops it, and /help lists the controls. ' +
        'If no server is running, one is started for as long as you stay. ' +
        'In a pipe, each line is a message, and replies go to standard output.',
    )
    .usage('[options] [-- command of an ACP agent]')
    .argument('[command...]')
    .option('-s, --session <id>', 'open this session, or give a new one this id')
    .addOption(new Option('-c, --continue', 'open the latest session that has not ended').conflicts('session'))
    .option('-m, --message <text>', 'send this one message, print the reply and exit')
    .option('--json', "print the session's events as JSON lines")
    .optionsGroup('For a new session:')
    .option('--title <text>', 'its title')
    .option('--goal <text>', 'what it is for')
    .addOption(new Option('--mode <mode>', 'how actions are gated').choices(MODES))
    .optionsGroup('If a server has to be started:')
  withServerOptions(withAgentOptions(command))
    .addHelpText(
      'after',
      examples(
        'turnwise chat',
        'turnwise chat --continue',
        'turnwise chat --mode guided --goal "Retest the login fix"',
        'turnwise chat --agent acp -- opencode acp',
        'turnwise chat -m "Explain this log: $(tail -n 40 app.log)" > answer.md',
      ),
    )
    .action(async (agentCommand: string[], options: ChatOptions) => {
      const [{ runClient }, { chat }] = await Promise.all([import('../remote/run.ts'), import('../chat/index.ts')])
      await runClient(options, () => chat({ ...options, command: agentCommand }))
    })
}
