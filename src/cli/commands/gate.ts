import type { Command } from 'commander'
import type { GateOptions } from '../gate.ts'
import { runLoaded } from './loaded.ts'
import { examples, withServerOptions } from './options.ts'

export function addGate(program: Command): void {
  const command = program
    .command('gate')
    .summary('show which gate a call would get, and why')
    .description(
      'Show which gate a call would get, and why. Nothing runs. For the shell and the file tools it reads the rules ' +
        'in the config, and needs no server. For any other tool, or with --live or --session, it asks the running ' +
        'server, which also knows the sandbox, the mode and the allowances.',
    )
    .argument('<call>', 'a shell command in quotes; with --tool, a path or the arguments as JSON')
    .option('--tool <name>', 'the tool', 'shell')
    .option('--config <file>', 'the config, as YAML or JSON (default: turnwise.yaml, if there is one)')
    .option('--workdir <dir>', 'the folder that the agent works in')
    .option('--live', 'ask the running server')
    .option('--session <id>', "ask it with this session's mode and allowances")
    .option('--json', 'print the answer as JSON')
    .allowExcessArguments(false)
  withServerOptions(command)
    .addHelpText(
      'after',
      examples(
        'turnwise gate "npm test && git push"',
        'turnwise gate --tool write_file src/cart.js',
        `turnwise gate --tool github_merge_pull_request '{"repo": "acme/shop"}' --session retest-42`,
      ),
    )
    .action((call: string, options: GateOptions) =>
      runLoaded(
        options,
        () => import('../gate.ts'),
        ({ gate }) => gate(call, options),
      ),
    )
}
