import { z } from 'zod'
import type { Tool } from '../../runtime/agent/agent.ts'
import { capText } from '../../runtime/agent/output.ts'
import { ActionFailed, OutcomeUnknown } from '../../runtime/agent/tool-errors.ts'
import { type Sandbox, type SandboxOption, sandboxIn, sandboxOfTool } from '../../sandbox/sandbox.ts'
import { forParticipants } from './participants.ts'
import { runCommand } from './run-command.ts'

const MOST_OUTPUT_CHARS = 30_000
const LONGEST_DESCRIPTION = 300
const LONGEST_ESTIMATE_MINUTES = 240
const DESCRIPTION =
  `Runs a shell command in the working folder, on ${process.platform}, and gives its output. It has no input and ` +
  'no terminal. Each call is a new shell, and whatever it leaves in the background is ended with it.'
const ASK_FOR_OUTSIDE =
  'If there is no other way, ask to run it again with outsideSandbox, which a person must approve.'

export interface ShellOptions extends SandboxOption {
  /** Where commands start. Only `sandbox: true` confines them to it. Default: the current folder. */
  workdir?: string
  /** Default: this process's, without its secrets. */
  env?: NodeJS.ProcessEnv
  /** Whether a participant's turn may use it. Default: false. */
  participants?: boolean
}

const plainInput = z.object({
  command: z.string().min(1).describe('A command line for bash.'),
  estimateMinutes: z
    .number()
    .min(0)
    .max(LONGEST_ESTIMATE_MINUTES)
    .optional()
    .describe('Give it if the command should take a minute or more. It also raises the time limit.'),
})
const confinedInput = plainInput.extend({
  outsideSandbox: z
    .boolean()
    .optional()
    .describe('Set it only if the sandbox has refused this command. A person must then approve it.'),
})
type ShellTool = Tool<z.output<typeof confinedInput>>

/** Runs a command after approval. An exit code other than 0 fails the action, which cancels the gated ones after it. */
export function shellTool({ workdir = '.', sandbox, ...options }: ShellOptions = {}): ShellTool {
  return shellToolIn(sandboxIn(workdir, sandbox), options)
}

export function shellToolIn(
  sandbox: Sandbox,
  { env, participants = false }: Pick<ShellOptions, 'env' | 'participants'>,
): ShellTool {
  // A runtime's config reaches the sandbox only after the tool has been made.
  const hasOutside = (): boolean => sandbox.isToConfine && sandbox.confinement() === 'confined'
  const tool: ShellTool = {
    get description() {
      return hasOutside() ? `${DESCRIPTION} ${sandbox.briefing}` : DESCRIPTION
    },
    get input() {
      return hasOutside() ? confinedInput : plainInput
    },
    gate: 'approve',
    ...forParticipants(participants, 'run a command'),
    confinement: ({ outsideSandbox }) => sandbox.confinement(outsideSandbox),
    estimate: ({ estimateMinutes }) => (estimateMinutes ? `${Math.ceil(estimateMinutes * 60)}s` : undefined),
    describe: ({ command, outsideSandbox }) =>
      `run ${outsideSandbox ? 'outside the sandbox: ' : ''}${capText(command, LONGEST_DESCRIPTION).replaceAll('\n', ' ⏎ ')}`,
    subject: ({ command }) => ({ command, workdir: sandbox.workdir }),
    preview: ({ command }) => ({ kind: 'command', text: command }),
    async run({ command, outsideSandbox: outside }, { signal, write }) {
      const options = { sandbox, outside, env, signal, mostChars: MOST_OUTPUT_CHARS, onOutput: write }
      const { exitCode, wasKilled, ending, output, refusal } = await runCommand(command, options)
      const note = refusal.mayWorkOutside && hasOutside() ? `${refusal.text} ${ASK_FOR_OUTSIDE}` : refusal.text
      const reason = `The command ${ending}. ${note}`.trim()
      if (wasKilled) throw new OutcomeUnknown(reason, { output })
      if (exitCode !== 0) throw new ActionFailed(reason, { output })
      return note ? `${output}\n[${note}]` : output
    },
  }
  sandboxOfTool.set(tool.run, sandbox)
  return tool
}
