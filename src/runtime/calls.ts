import type { StandardSchemaV1 } from '@standard-schema/spec'
import { EXPECTED_DURATION, parseDuration } from '../config/duration.ts'
import type { Present } from '../core/consent.ts'
import { causeOf } from '../core/errors.ts'
import type { Call } from '../core/events/actions.ts'
import { personNamed } from '../core/people.ts'
import type { CheckedProposal } from '../core/proposals.ts'
import { may } from '../core/rights.ts'
import type { SessionState } from '../core/state.ts'
import { GATES, type Gate, type Json, type Person } from '../core/vocabulary.ts'
import type { Agent, CallContext, PermitRequest, Tool } from './agent.ts'
import { parseInput, permitInput } from './inputs.ts'
import { capText, toJson } from './output.ts'

const APPROVAL_FROM_MS = 60_000
const LONGEST_DEFAULT_DESCRIPTION = 200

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

function describeIssue({ path = [], message }: StandardSchemaV1.Issue): string {
  const keys = path.map((segment) => String(typeof segment === 'object' ? segment.key : segment))
  return keys.length > 0 ? `${keys.join('.')}: ${message}` : message
}

const plainDescription = (name: string, args: Json): string =>
  `run ${name} with ${capText(JSON.stringify(args), LONGEST_DEFAULT_DESCRIPTION).replaceAll('\n', ' ')}`

async function describe(name: string, rawArgs: Json, { tool, args, context }: ResolvedCall): Promise<Call> {
  const described = tool.describe?.(args, context)
  const theirs = tool.describeForParticipants?.(args, context) ?? (tool.participants === false ? undefined : described)
  const preview = await tool.preview?.(args, context)
  return {
    args: rawArgs,
    description: String(described ?? plainDescription(name, rawArgs)),
    participantDescription: theirs ? String(theirs) : undefined,
    preview: preview && { kind: preview.kind, text: String(preview.text) },
  }
}

/** A call with other arguments, as an operator has edited them. Throws if they are not valid. */
export async function describeCall(agent: Agent, name: string, rawArgs: Json, context: CallContext): Promise<Call> {
  return describe(name, rawArgs, await resolveCall(agent, name, rawArgs, context))
}

/** What the tool says of a call now, just before it runs. Throws if it can no longer describe it. */
export async function presentOf(name: string, rawArgs: Json, call: ResolvedCall): Promise<Present> {
  const { args, ...described } = await describe(name, rawArgs, call)
  return { ...described, gate: presentGateOf(call) }
}

export const presentGateOf = (call: ResolvedCall): Gate => gateOf(call, durationOf('estimate', call))

/** All that the core needs to know of a proposal. Whatever is wrong with it makes it `invalid`. */
export async function checkProposal(
  agent: Agent,
  { tool: name, args: rawArgs = null, reason, meta }: RawProposal,
  context: CallContext,
): Promise<CheckedProposal> {
  try {
    const call = await resolveCall(agent, name, rawArgs, context)
    const estimateMs = durationOf('estimate', call)
    const gate = gateOf(call, estimateMs)
    return {
      tool: name,
      ...(await describe(name, rawArgs, call)),
      gate,
      estimateMs,
      idempotent: call.tool.idempotent ? true : undefined,
      reason,
      meta,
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

export function checkPermit(request: PermitRequest): CheckedProposal {
  const { args, ...rest } = parseInput(permitInput, request)
  return { ...rest, args: toJson(args) ?? {} }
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
