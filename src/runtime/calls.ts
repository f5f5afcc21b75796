import type { StandardSchemaV1 } from '@standard-schema/spec'
import { EXPECTED_DURATION, parseDuration } from '../config/duration.ts'
import { causeOf } from '../core/errors.ts'
import type { Call } from '../core/events/actions.ts'
import type { CheckedProposal } from '../core/proposals.ts'
import { GATES, type Gate, type Json } from '../core/vocabulary.ts'
import type { Agent, PermitRequest, Tool } from './agent.ts'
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

/** The named tool, and the arguments as its schema gives them. Throws if there is no such call. */
export async function resolveCall(agent: Agent, name: string, rawArgs: Json): Promise<{ tool: Tool; args: unknown }> {
  const tools = agent.tools ?? {}
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined
  if (!tool) throw new Error(`There is no tool "${name}". The tools are: ${Object.keys(tools).join(', ') || 'none'}.`)
  const args = structuredClone(rawArgs)
  const checked = (await tool.input?.['~standard'].validate(args)) ?? { value: args }
  if (checked.issues) throw new Error(`The arguments are not valid: ${checked.issues.map(describeIssue).join('; ')}`)
  return { tool, args: checked.value }
}

function describeIssue({ path = [], message }: StandardSchemaV1.Issue): string {
  const keys = path.map((segment) => String(typeof segment === 'object' ? segment.key : segment))
  return keys.length > 0 ? `${keys.join('.')}: ${message}` : message
}

const plainDescription = (name: string, args: Json): string =>
  `run ${name} with ${capText(JSON.stringify(args), LONGEST_DEFAULT_DESCRIPTION).replaceAll('\n', ' ')}`

async function describe(name: string, rawArgs: Json, tool: Tool, args: unknown): Promise<Call> {
  const description = String(tool.describe?.(args) ?? plainDescription(name, rawArgs))
  const preview = await tool.preview?.(args)
  return { args: rawArgs, description, preview: preview && { kind: preview.kind, text: String(preview.text) } }
}

/** A call with other arguments, as an operator has edited them. Throws if they are not valid. */
export async function describeCall(agent: Agent, name: string, rawArgs: Json): Promise<Call> {
  const { tool, args } = await resolveCall(agent, name, rawArgs)
  return describe(name, rawArgs, tool, args)
}

/** All that the core needs to know of a proposal. Whatever is wrong with it makes it `invalid`. */
export async function checkProposal(
  agent: Agent,
  { tool: name, args: rawArgs = null, reason, meta }: RawProposal,
): Promise<CheckedProposal> {
  try {
    const { tool, args } = await resolveCall(agent, name, rawArgs)
    const estimateMs = durationOf('estimate', tool, args)
    const gate = gateOf(tool, args, estimateMs)
    return {
      tool: name,
      ...(await describe(name, rawArgs, tool, args)),
      gate,
      estimateMs,
      idempotent: tool.idempotent ? true : undefined,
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

function gateOf({ gate }: Tool, args: unknown, estimateMs = 0): Gate {
  const chosen =
    (typeof gate === 'function' ? gate(args) : gate) ?? (estimateMs >= APPROVAL_FROM_MS ? 'approve' : 'undo')
  if (!GATES.includes(chosen)) throw new Error(`The tool's gate must be one of ${GATES.join(', ')}.`)
  return chosen
}

function durationOf(field: 'estimate' | 'timeout', tool: Tool, args: unknown): number | undefined {
  const declared = tool[field]
  const text = typeof declared === 'function' ? declared(args) : declared
  const ms = parseDuration(text)
  if (text !== undefined && ms === undefined) throw new Error(`The tool's ${field}: ${EXPECTED_DURATION}.`)
  return ms
}

export function timeLimitOf(tool: Tool, args: unknown, estimateMs: number | null, defaultMs: number): number {
  return durationOf('timeout', tool, args) ?? Math.max(defaultMs, 3 * (estimateMs ?? 0))
}
