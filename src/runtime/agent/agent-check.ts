import { z } from 'zod'
import { describeIssues, duration } from '../../config/fields.ts'
import type { Config } from '../../config/index.ts'
import { matchesText } from '../../core/actions/patterns.ts'
import { refuse } from '../../core/errors.ts'
import type { AgentTraits } from '../../core/settings.ts'
import { CONFINEMENTS, GATES, type Message, STRATEGIES, type Strategy } from '../../core/vocabulary.ts'
import { type Logger, traceOf } from '../log.ts'
import { copyMessages } from '../workers/inbox.ts'
import type { Agent, WhileBusy } from './agent.ts'

const callable = z.custom((value) => typeof value === 'function', 'expected a function')

const orFunction = (value: z.ZodType, expected: string): z.ZodType =>
  z.union([value, callable], { error: `expected ${expected}, or a function` }).optional()

const whileBusy = orFunction(z.enum(STRATEGIES), `one of ${STRATEGIES.join(', ')}`)
const durationPerCall = orFunction(duration, 'a duration such as "5m"')

const confinement = orFunction(z.enum(CONFINEMENTS), `one of ${CONFINEMENTS.join(', ')}`)

const toolShape = z.object({
  input: z
    .custom((value) => '~standard' in Object(value), 'expected a Standard Schema, such as one from Zod')
    .optional(),
  gate: orFunction(z.enum(GATES), `one of ${GATES.join(', ')}`),
  estimate: durationPerCall,
  timeout: durationPerCall,
  whileBusy,
  participants: z.boolean().optional(),
  confinement,
  subject: callable.optional(),
  describe: callable.optional(),
  describeForParticipants: callable.optional(),
  preview: callable.optional(),
  run: callable,
})

const agentShape = z.object(
  {
    name: z.string().min(1),
    whileBusy,
    tools: z.record(z.string(), toolShape).optional(),
    timeout: duration.optional(),
    confinement,
    workdir: z.string().optional(),
    summarizer: z.object({ write: callable }).optional(),
    step: callable,
  },
  { error: 'expected an object with a name and a step function' },
)

/** Refuses a malformed agent at the start, rather than at its first turn. */
export function checkAgent(agent: unknown): asserts agent is Agent {
  const checked = agentShape.safeParse(agent)
  if (!checked.success) refuse('invalid_config', `The agent is not valid.\n${describeIssues(checked.error)}`)
}

/** One config can serve several agents, so a rule for one of our own tools is no slip. */
const OUR_TOOLS = ['shell', 'read_file', 'list_files', 'write_file', 'edit_file']

/** A misspelt name would silently do nothing, and a `never` would not hold. Null if every rule has a tool. */
export function problemWithRules({ tools = {}, runsOwnTools }: Agent, config: Config): string | null {
  const names = [
    ...OUR_TOOLS,
    ...Object.keys(tools),
    ...(runsOwnTools ? ['permit', ...Object.keys(config.acp.gates)] : []),
  ]
  const stray = config.rules.find(({ tool }) => !names.some((name) => matchesText(tool, name)))
  if (!stray) return null
  return `A rule is for the tool "${stray.tool}", which the agent is not known to have. The names are: ${[...new Set(names)].join(', ')}.`
}

export function traitsOf(agent: Agent, log: Logger): AgentTraits {
  function choose(declared: WhileBusy | undefined, messages: readonly Message[]): Strategy | undefined {
    try {
      const chosen = typeof declared === 'function' ? declared(copyMessages(messages)) : declared
      return STRATEGIES.find((strategy) => strategy === chosen)
    } catch (error) {
      log.warn(traceOf(error), 'A whileBusy function threw.')
      return undefined
    }
  }
  return {
    runsOwnTools: agent.runsOwnTools === true,
    whileBusy: (messages) => choose(agent.whileBusy, messages),
    toolWhileBusy: (tool, messages) => choose(agent.tools?.[tool]?.whileBusy, messages),
  }
}
