import { z } from 'zod'
import { passageWithoutAsking } from '../../core/actions/gates.ts'
import { type GateRule, isForbidden } from '../../core/actions/rulings.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import { initialState, type SessionState } from '../../core/state/index.ts'
import type { Confinement, Json, Person } from '../../core/vocabulary.ts'
import type { CallRuling } from '../../rules/ruling.ts'
import { parseInput } from '../inputs.ts'
import type { CallContext } from './agent.ts'
import { callContextOf, type Ruler, resolveCall, ruleOnCall } from './calls.ts'
import { toJson } from './output.ts'
import { type CheckedPermit, ruleOnPermit } from './permit-calls.ts'

/** Which gate a call would get, and why. */
export interface GateExplanation {
  gate: GateRule['gate']
  /** What would let it through that gate with nobody asked. */
  passes?: 'auto' | 'allowance'
  why: string
  rule?: GateRule
  confinement?: Confinement
  /** Each command and file in it, with the gate that the rules give that. */
  parts: { text: string; gate: GateRule['gate']; why: string }[]
  suggestedPatterns: string[]
}

/** It asks what a proposal is asked, so that the two cannot differ. Without a session, it is as in a new one. */
export async function explainGate(
  env: Ruler,
  given: { tool: string; args?: unknown },
  person: Person,
  session?: SessionState,
): Promise<GateExplanation> {
  const state = session ?? { ...initialState(''), mode: env.config.mode }
  const { name: startedBy } = person
  const context = { ...callContextOf(state, startedBy), person }
  const { tool, args, permit, gate, ruling, confinement, parts } = await rule(env, given, context).catch(
    (error: unknown) => refuse('invalid_input', causeOf(error)),
  )
  const description = permit && ruling.subject === 'command' ? `run ${Object(args).command}` : ''
  const call = { tool, args, description, permit, startedBy, ruling, confinement }
  const isRaised = state.mode === 'guided' && gate === 'undo'
  return {
    gate: isForbidden(call) ? 'never' : isRaised ? 'approve' : gate,
    passes: gate === 'none' ? undefined : passageWithoutAsking({ ...state, people: [person] }, call),
    why: isRaised ? 'In guided mode every gated action needs approval.' : ruling.why,
    rule: ruling.rule,
    confinement,
    parts: parts.flatMap(({ part, gate, why }) => (part.kind === 'text' ? [] : [{ text: part.text, gate, why }])),
    suggestedPatterns: ruling.suggestedPatterns,
  }
}

async function rule(
  env: Ruler,
  { tool, args: givenArgs = {} }: { tool: string; args?: unknown },
  context: CallContext,
): Promise<CallRuling & { tool: string; args: Json; permit: boolean }> {
  const args = toJson(givenArgs) ?? null
  if (env.agent.runsOwnTools && !Object.hasOwn(env.agent.tools ?? {}, tool)) {
    const permit = asPermit(env, tool, args)
    return { ...ruleOnPermit(env, permit, context), tool: permit.tool, args, permit: true }
  }
  return {
    ...(await ruleOnCall(env, tool, await resolveCall(env.agent, tool, args, context))),
    tool,
    args,
    permit: false,
  }
}

/** What a coding agent asks for where our agent would use that tool. */
const KINDS = new Map([
  ['shell', 'execute'],
  ['read_file', 'read'],
  ['write_file', 'edit'],
  ['edit_file', 'edit'],
])

function asPermit({ config }: Ruler, name: string, args: Json): CheckedPermit {
  const tool = KINDS.get(name) ?? name
  const gate = new Map(Object.entries(config.acp.gates)).get(tool) ?? 'approve'
  const permit = { tool, args, gate, description: tool }
  if (tool === 'execute') return { ...permit, subject: parseInput(z.object({ command: z.string() }), args, 'args') }
  if (!['read', 'edit', 'delete', 'move'].includes(tool)) return permit
  const { path } = parseInput(z.object({ path: z.string() }), args, 'args')
  return { ...permit, subject: { paths: [path], access: tool === 'read' || tool === 'edit' ? tool : 'write' } }
}
