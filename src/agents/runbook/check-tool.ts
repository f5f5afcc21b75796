import { z } from 'zod'
import type { Tool } from '../../runtime/agent/agent.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { runCommand } from '../tools/run-command.ts'
import { judgeCommand } from './findings.ts'
import { type Check, type CommandCheck, checksFor, isQuestion } from './schema.ts'
import { describe, describeEdited } from './wording.ts'

/** How much of a command's output is searched for what a check expects. */
const MOST_OUTPUT_CHARS = 1_000_000

/** The command is an argument, so an approval binds to what was shown, even if the file is edited before it runs. */
export function checkTool(
  checks: readonly Check[],
  sandbox: Sandbox,
  env: NodeJS.ProcessEnv | undefined,
): Tool<CommandCheck & { isEdited: boolean }> {
  const input = z.object({ name: z.string(), command: z.string().min(1) }).transform(({ name, command }, context) => {
    const check = checks.find((each) => each.name === name)
    if (check && !isQuestion(check)) return { ...check, command, isEdited: command !== check.command }
    context.addIssue({ code: 'custom', path: ['name'], message: 'the runbook has no such command' })
    return z.NEVER
  })
  return {
    input,
    // Guided mode leaves an ungated call alone, as it would a read. But checks are the very actions that it is for.
    gate: ({ gate }, { mode }) => (mode === 'guided' && gate === 'none' ? 'approve' : gate),
    confinement({ isEdited }) {
      const confinement = sandbox.confinement()
      // An operator wrote the runbook, and no model. So a check keeps its gate, unless they counted on confinement.
      return confinement === 'unavailable' && !isEdited && !sandbox.isToConfine ? undefined : confinement
    },
    estimate: ({ estimate }) => estimate,
    timeout: ({ timeout }) => timeout,
    participants: checks.some(({ participants }) => participants),
    describe(check, { person }) {
      if (checksFor(person, [check]).length === 0) throw new Error('That check is not for participants.')
      return check.isEdited ? describeEdited(check, check.command) : describe(check)
    },
    describeForParticipants: (check) =>
      check.participants ? (check.isEdited ? describeEdited(check) : describe(check)) : '',
    preview: ({ command }) => ({ kind: 'command', text: command }),
    async run(check, { signal, write }) {
      const options = { sandbox, env, signal, mostChars: MOST_OUTPUT_CHARS, onOutput: write }
      return judgeCommand(check, await runCommand(check.command, options))
    },
  }
}
