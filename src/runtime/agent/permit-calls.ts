import { resolve } from 'node:path'
import type { Proposal } from '../../core/events/actions.ts'
import { type CallRuling, namesTool, ruleOn } from '../../rules/ruling.ts'
import { parseInput, permitInput } from '../inputs.ts'
import type { CallContext, PermitRequest, RuleSubject } from './agent.ts'
import { checkConfinement, type Ruler } from './calls.ts'
import { toJson } from './output.ts'

// The calls that an agent runs itself, and only asks about.

export type CheckedPermit = Proposal & { subject?: RuleSubject }

export function checkPermit(request: PermitRequest): CheckedPermit {
  const { args, ...rest } = parseInput(permitInput, request)
  return { ...rest, args: toJson(args) ?? {} }
}

export const isRuledPermit = ({ agent, config }: Ruler, { tool, subject }: CheckedPermit): boolean =>
  Boolean(subject ?? agent.confinement) || namesTool(config.rules, tool)

export function ruleOnPermit(
  { agent, config }: Ruler,
  { tool, args, gate, subject }: CheckedPermit,
  { mode, person }: CallContext,
): CallRuling {
  const configured = config.workdir === undefined ? undefined : resolve(config.dir, config.workdir)
  const workdir = subject?.workdir ?? agent.workdir ?? configured
  const confinement = checkConfinement(
    typeof agent.confinement === 'function' ? agent.confinement() : agent.confinement,
  )
  const call = { tool, args, toolGate: gate, subject: subject && { ...subject, workdir }, confinement }
  return ruleOn({ ...call, permit: true, mode, role: person.role }, config.rules)
}
