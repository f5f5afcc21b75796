import { resolve } from 'node:path'
import { z } from 'zod'
import type { Tool } from '../../runtime/agent.ts'
import { capText } from '../../runtime/output.ts'
import { ActionFailed, OutcomeUnknown } from '../../runtime/tool-errors.ts'
import { withoutSecrets } from './environment.ts'
import { forParticipants } from './participants.ts'
import { runCommand } from './run-command.ts'

const MOST_OUTPUT_CHARS = 30_000
const LONGEST_DESCRIPTION = 300
const LONGEST_ESTIMATE_MINUTES = 240

export interface ShellOptions {
  /** Where commands start. They are not confined to it. Default: the current folder. */
  workdir?: string
  /** Default: this process's, without its secrets. */
  env?: NodeJS.ProcessEnv
  /** Whether a participant's turn may use it. Default: false. */
  participants?: boolean
}

const input = z.object({
  command: z.string().min(1).describe('A command line for bash.'),
  estimateMinutes: z
    .number()
    .min(0)
    .max(LONGEST_ESTIMATE_MINUTES)
    .optional()
    .describe('Give it if the command should take a minute or more. It also raises the time limit.'),
})

/** Runs a command after approval. An exit code other than 0 fails the action, which cancels the gated ones after it. */
export function shellTool({
  workdir = '.',
  env = withoutSecrets(process.env),
  participants = false,
}: ShellOptions = {}): Tool<z.output<typeof input>> {
  const cwd = resolve(workdir)
  return {
    description:
      `Runs a shell command in the working folder, on ${process.platform}, and gives its output. It has no input and ` +
      'no terminal. Each call is a new shell, and whatever it leaves in the background is ended with it.',
    input,
    gate: 'approve',
    ...forParticipants(participants, 'run a command'),
    estimate: ({ estimateMinutes }) => (estimateMinutes ? `${Math.ceil(estimateMinutes * 60)}s` : undefined),
    describe: ({ command }) => `run ${capText(command, LONGEST_DESCRIPTION).replaceAll('\n', ' ⏎ ')}`,
    subject: ({ command }) => ({ command, workdir: cwd }),
    preview: ({ command }) => ({ kind: 'command', text: command }),
    async run({ command }, { signal, write }) {
      const options = { cwd, env, signal, mostChars: MOST_OUTPUT_CHARS, onOutput: write }
      const { exitCode, wasKilled, ending, output } = await runCommand(command, options)
      if (wasKilled) throw new OutcomeUnknown(`The command ${ending}.`, { output })
      if (exitCode !== 0) throw new ActionFailed(`The command ${ending}.`, { output })
      return output
    },
  }
}
