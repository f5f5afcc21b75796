import { fill } from '../../core/language/sentences.ts'
import { isInternalWake } from '../../core/wakes/wakes.ts'
import { DEFAULT_SENTENCES } from '../../extended-core.ts'
import type { Agent, Step } from '../../runtime/agent/agent.ts'
import { keepKeys } from '../../sandbox/keys.ts'
import { type Sandbox, type SandboxOption, sandboxIn } from '../../sandbox/sandbox.ts'
import { isParticipantsCall, turnAway } from '../audience.ts'
import { checkTool } from './check-tool.ts'
import { parseRunbook, readRunbook } from './load.ts'
import { SAMPLE_RUNBOOK } from './sample.ts'
import type { Runbook } from './schema.ts'
import { takeStep } from './step.ts'
import { greetingOf } from './wording.ts'

const NONE_FOR_PARTICIPANTS = 'Nothing was run: no check in the runbook has "participants: true"'

export interface RunbookOptions extends SandboxOption {
  /** A YAML file of checks. Default: a harmless sample that looks at this machine. */
  file?: string
  /** Where the commands run. Default: the current folder. */
  workdir?: string
  /** The commands' environment. Default: this process's, without its secrets. */
  env?: NodeJS.ProcessEnv
  /** The reply to a participant, if no check is for them. Default: that of `sentences.operatorsOnly`. */
  operatorsOnly?: string
}

/** A note is no request, so it runs no check. */
function passOnWakes(step: Step): void {
  const unsaid = step.wakes.filter((wake) => !wake.told && !isInternalWake(wake, step.people))
  step.write(unsaid.map(({ note }) => fill(DEFAULT_SENTENCES.reminder, { note })).join('\n\n'))
}

/** An agent without a model: it runs the checks that a person names, and reports what they showed. */
export function runbookAgent({ workdir = '.', sandbox, ...options }: RunbookOptions = {}): Agent {
  return runbookAgentIn(sandboxIn(workdir, sandbox), options)
}

export function runbookAgentIn(
  sandbox: Sandbox,
  { file, env, operatorsOnly = DEFAULT_SENTENCES.operatorsOnly }: Omit<RunbookOptions, 'workdir' | 'sandbox'>,
): Agent {
  const runbook = file === undefined ? parseRunbook(SAMPLE_RUNBOOK, 'sample') : readRunbook(file)
  // Its name and its tips were written for operators, and may speak of any check.
  const theirs: Runbook = { tips: [], checks: runbook.checks.filter(({ participants }) => participants) }
  // A check that could write the runbook could give itself any gate.
  const releaseFile = keepKeys({ readOnly: file === undefined ? [] : [file] })
  return {
    name: 'runbook',
    greeting: greetingOf(runbook),
    greetingForParticipants: theirs.checks.length > 0 ? greetingOf(theirs) : '',
    tools: { check: checkTool(runbook.checks, sandbox, env) },
    start: (host) => sandbox.start(host),
    close: releaseFile,
    step(step) {
      if (step.wakes.length > 0 && step.input.length === 0) return passOnWakes(step)
      if (!isParticipantsCall(step)) return takeStep(runbook, step)
      return theirs.checks.length > 0 ? takeStep(theirs, step) : turnAway(step, operatorsOnly, NONE_FOR_PARTICIPANTS)
    },
  }
}
