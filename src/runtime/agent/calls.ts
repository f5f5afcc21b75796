import type { StandardSchemaV1 } from '@standard-schema/spec'
import { EXPECTED_DURATION, parseDuration } from '../../config/duration.ts'
import { describeFault } from '../../config/fields.ts'
import type { Config } from '../../config/index.ts'
import type { Present } from '../../core/actions/consent.ts'
import type { CheckedProposal } from '../../core/actions/proposals.ts'
import { isForbidden, type Ruled, refusalOf } from '../../core/actions/rulings.ts'
import { causeOf } from '../../core/errors.ts'
import type { Call } from '../../core/events/actions.ts'
import { personNamed } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import type { SessionState } from '../../core/state/index.ts'
import { CONFINEMENTS, type Confinement, GATES, type Gate, type Json, type Person } from '../../core/vocabulary.ts'
import { type CallRuling, namesTool, ruleOn } from '../../rules/ruling.ts'
import { parseInput, subjectInput } from '../inputs.ts'
import type { Agent, CallContext, Tool } from './agent.ts'
import { capText } from './output.ts'

const APPROVAL_FROM_MS = 60_000
const LONGEST_DEFAULT_DESCRIPTION = 200

/** What a gate depends on, apart from the call and its session. */
export interface Ruler {
  agent: Agent
  config: Config
}

export interface RawProposal {
  tool: string
  args: Json | undefined
  reason?: string
  meta?: Json
}

/** It holds copies, so that nothing an agent does can reach the session's state. */
export const callContextOf = (state: SessionState, startedBy: string): CallContext => ({
  sessionId: state.id,
  mode: state.mode,
  person: { ...personNamed(state, startedBy) },
  owner: state.owner && { ...state.owner },
  metadata: Object.keys(state.metadata).length > 0 ? structuredClone(state.metadata) : {},
})

/** The tools that this person's turn may use. */
export function toolsFor(person: Person, tools: Record<string, Tool> = {}): Record<string, Tool> {
  if (may(person, 'use_any_tool')) return tools
  return Object.fromEntries(Object.entries(tools).filter(([, { participants }]) => participants !== false))
}

export interface ResolvedCall {
  tool: Tool
  /** As its schema gives them. */
  args: unknown
  context: CallContext
}

/** Throws if there is no such call, or none in this person's turn. */
export async function resolveCall(
  agent: Agent,
  name: string,
  rawArgs: Json,
  context: CallContext,
): Promise<ResolvedCall> {
  const tools = toolsFor(context.person, agent.tools)
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined
  if (!tool) throw new Error(`There is no tool "${name}". The tools are: ${Object.keys(tools).join(', ') || 'none'}.`)
  const args = structuredClone(rawArgs)
  const checked = (await tool.input?.['~standard'].validate(args)) ?? { value: args }
  if (checked.issues) throw new Error(`The arguments are not valid: ${checked.issues.map(describeIssue).join('; ')}`)
  return { tool, args: checked.value, context }
}

function describeIssue(issue: StandardSchemaV1.Issue): string {
  const { path = [] } = issue
  const message = describeFault(issue)
  const keys = path.map((segment) => String(typeof segment === 'object' ? segment.key : segment))
  return keys.length > 0 ? `${keys.join('.')}: ${message}` : message
}

const plainDescription = (name: string, args: Json): string =>
  `run ${name} with ${capText(JSON.stringify(args), LONGEST_DEFAULT_DESCRIPTION).replaceAll('\n', ' ')}`

async function describe(
  name: string,
  rawArgs: Json,
  { tool, args, context }: ResolvedCall,
  withPreview: boolean,
): Promise<Call> {
  const described = tool.describe?.(args, context)
  const theirs = tool.describeForParticipants?.(args, context) ?? (tool.participants === false ? undefined : described)
  const preview = withPreview ? await tool.preview?.(args, context) : undefined
  return {
    args: rawArgs,
    description: String(described ?? plainDescription(name, rawArgs)),
    participantDescription: theirs ? String(theirs) : undefined,
    preview: preview && { kind: preview.kind, text: String(preview.text) },
  }
}

/** A call's gate, as its tool, the rules and the sandbox give it. */
export type Gated = Ruled & { gate: Gate }

export const gated = ({ gate, ruling, confinement }: CallRuling): Gated => ({ gate, ruling, confinement })

/** Most calls have nothing to rule on, and those are not made to wait. */
export const isRuled = ({ config }: Ruler, name: string, { subject, confinement }: Tool): boolean =>
  Boolean(subject ?? confinement) || namesTool(config.rules, name)

export async function ruleOnCall({ config }: Ruler, name: string, call: ResolvedCall): Promise<CallRuling> {
  const { tool, args, context } = call
  const subject = parseInput(subjectInput, await tool.subject?.(args, context), "The tool's subject")
  const confinement = checkConfinement(
    typeof tool.confinement === 'function' ? tool.confinement(args, context) : tool.confinement,
  )
  const { mode, person } = context
  return ruleOn(
    { tool: name, args, toolGate: toolGateOf(call), subject, confinement, mode, role: person.role },
    config.rules,
  )
}

export function checkConfinement(given: Confinement | undefined): Confinement | undefined {
  if (given === undefined || CONFINEMENTS.includes(given)) return given
  throw new Error(`A confinement must be one of ${CONFINEMENTS.join(', ')}.`)
}

/** What the tool and the rules say of a call now. Throws if the tool can no longer describe it. */
export async function presentOf(env: Ruler, name: string, rawArgs: Json, call: ResolvedCall): Promise<Present> {
  const gate = isRuled(env, name, call.tool) ? gated(await ruleOnCall(env, name, call)) : { gate: toolGateOf(call) }
  // A preview would read the very file that a rule may be there to protect.
  const { args, ...described } = await describe(name, rawArgs, call, !isForbidden(gate))
  return { ...described, ...gate }
}

export const toolGateOf = (call: ResolvedCall): Gate => gateOf(call, durationOf('estimate', call))

/** All that the core needs to know of a proposal. Whatever is wrong with it makes it `invalid`. */
export async function checkProposal(
  env: Ruler,
  { tool: name, args: rawArgs = null, reason, meta }: RawProposal,
  context: CallContext,
): Promise<CheckedProposal> {
  try {
    const call = await resolveCall(env.agent, name, rawArgs, context)
    const estimateMs = durationOf('estimate', call)
    const present = await presentOf(env, name, rawArgs, call)
    return {
      tool: name,
      args: rawArgs,
      ...present,
      estimateMs,
      idempotent: call.tool.idempotent ? true : undefined,
      reason,
      meta,
      invalid: isForbidden(present) ? refusalOf(present) : undefined,
    }
  } catch (error) {
    return {
      tool: name,
      args: rawArgs,
      description: plainDescription(name, rawArgs),
      gate: 'approve',
      reason,
      meta,
      invalid: causeOf(error),
    }
  }
}

function gateOf({ tool: { gate }, args, context }: ResolvedCall, estimateMs = 0): Gate {
  const chosen =
    (typeof gate === 'function' ? gate(args, context) : gate) ?? (estimateMs >= APPROVAL_FROM_MS ? 'approve' : 'undo')
  if (!GATES.includes(chosen)) throw new Error(`The tool's gate must be one of ${GATES.join(', ')}.`)
  return chosen
}

function durationOf(field: 'estimate' | 'timeout', { tool, args, context }: ResolvedCall): number | undefined {
  const declared = tool[field]
  const text = typeof declared === 'function' ? declared(args, context) : declared
  const ms = parseDuration(text)
  if (text !== undefined && ms === undefined) throw new Error(`The tool's ${field}: ${EXPECTED_DURATION}.`)
  return ms
}

export function timeLimitOf(call: ResolvedCall, estimateMs: number | null, defaultMs: number): number {
  return durationOf('timeout', call) ?? Math.max(defaultMs, 3 * (estimateMs ?? 0))
}
