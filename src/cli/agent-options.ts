import type { Command } from 'commander'

/** The options that say which agent runs, and on which config. */
export function withAgentOptions(command: Command): Command {
  return command
    .option('--agent <agent>', 'runbook, model, acp, or a module whose default export is an agent')
    .option('--model <model>', 'the model, as PROVIDER/NAME')
    .option('--base-url <url>', "an OpenAI-compatible address, such as Ollama's")
    .option('--workdir <dir>', 'the folder that the agent works in')
    .option('--runbook <file>', 'the runbook, in place of the one that is shipped')
    .option('--config <file>', 'the config, as YAML or JSON (default: turnwise.yaml, if there is one)')
}
