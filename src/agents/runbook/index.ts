import { resolve } from 'node:path'
import type { Agent } from '../../runtime/agent.ts'
import { withoutSecrets } from '../tools/environment.ts'
import { checkTool } from './check-tool.ts'
import { parseRunbook, readRunbook } from './load.ts'
import { SAMPLE_RUNBOOK } from './sample.ts'
import { takeStep } from './step.ts'
import { greetingOf } from './wording.ts'

export interface RunbookOptions {
  /** A YAML file of checks. Default: a harmless sample that looks at this machine. */
  file?: string
  /** Where the commands run. Default: the current folder. */
  workdir?: string
  /** The commands' environment. Default: this process's, without its secrets. */
  env?: NodeJS.ProcessEnv
}

/** An agent without a model: it runs the checks that a person names, and reports what they showed. */
export function runbookAgent({ file, workdir = '.', env = withoutSecrets(process.env) }: RunbookOptions = {}): Agent {
  const runbook = file === undefined ? parseRunbook(SAMPLE_RUNBOOK, 'sample') : readRunbook(file)
  return {
    name: 'runbook',
    greeting: greetingOf(runbook),
    tools: { check: checkTool(runbook.checks, resolve(workdir), env) },
    step: (step) => takeStep(runbook, step),
  }
}
