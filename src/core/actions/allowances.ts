import type { Decision } from '../decision.ts'
import { refuse } from '../errors.ts'
import { personNamed } from '../people/people.ts'
import { sameJson } from '../same-json.ts'
import type { Action } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import type { Allowance, Person } from '../vocabulary.ts'
import { allowanceCovers } from './patterns.ts'
import type { Part } from './rulings.ts'

/** What to allow for the rest of the session: this exact call, whatever stays in the sandbox, or what fits a pattern. */
export type Allow = true | 'sandbox' | { patterns: string[] }

/** As much of an action as decides whether it is allowed. */
export type AllowableCall = Pick<
  Action,
  'tool' | 'args' | 'description' | 'permit' | 'startedBy' | 'ruling' | 'confinement'
>

const isForParticipant = (state: SessionState, { startedBy }: AllowableCall): boolean =>
  personNamed(state, startedBy).role === 'participant'

/** A permit need not give a tool or arguments, so its description is part of what makes it the same call. */
const isSameCall = (allowance: Allowance, { tool, args, description, permit }: AllowableCall): boolean =>
  !allowance.sandbox &&
  !allowance.patterns &&
  allowance.tool === tool &&
  sameJson(allowance.args, args) &&
  (!permit || allowance.description === description)

/** Allowing `git *` for a `git status` says nothing against a rule that asks about `git push *`. */
function coversPart(allowance: Allowance, call: AllowableCall, part: Part): boolean {
  if (!(part.askedBy ?? []).every((rule) => allowance.despite?.includes(rule))) return false
  if (allowance.sandbox) return call.confinement === 'confined'
  const isCommand = call.ruling?.subject === 'command'
  return (
    allowance.tool === call.tool && (allowance.patterns ?? []).some((each) => allowanceCovers(each, part, isCommand))
  )
}

/** The parts that neither these allowances nor the rules cover. */
function uncoveredParts(state: SessionState, allowances: readonly Allowance[], call: AllowableCall): Part[] {
  const valid = isForParticipant(state, call) ? allowances.filter(({ participants }) => participants) : allowances
  return (call.ruling?.gatedParts ?? []).filter((part) => !valid.some((each) => coversPart(each, call, part)))
}

export function isAllowed(state: SessionState, call: AllowableCall): boolean {
  const { allowances } = state
  if (allowances.length === 0 || call.ruling?.mustAsk) return false
  if (allowances.some((allowance) => isSameCall(allowance, call))) return true
  return Boolean(call.ruling?.gatedParts.length) && uncoveredParts(state, allowances, call).length === 0
}

/** Grants the allowance for an action that has just been approved. It refuses one that would not do what it says. */
export function grantAllowance(decision: Decision, action: Action, allow: Allow, by: Person): void {
  const { state } = decision
  const { tool, args, description, ruling } = action
  if (ruling?.mustAsk)
    refuse('wrong_state', `Nothing was approved, since this call needs approval each time. ${ruling.why}`)
  // An action that was sent back can be allowed a second time.
  const id = state.allowances.some((other) => other.id === action.id) ? `${action.id}-${state.seq}` : action.id
  if (allow === true) {
    if (!state.allowances.some((other) => isSameCall(other, action)))
      decision.emit('allowance_granted', { id, tool, args, description, by: by.name })
    return
  }
  const scope = allow === 'sandbox' ? sandboxScope(action) : patternScope(action, allow.patterns)
  const participants = isForParticipant(state, action) || undefined
  const allowance: Allowance = { id, tool, args: null, ...scope, participants, by: by.name }
  if (allow !== 'sandbox') requireFitting(state, allowance, action)
  decision.emit('allowance_granted', allowance)
  passWaiting(decision, by)
}

type Scope = Pick<Allowance, 'description' | 'patterns' | 'despite' | 'sandbox'>

function sandboxScope({ confinement }: Action): Scope {
  if (confinement !== 'confined')
    refuse('wrong_state', 'Nothing was approved. This call is not confined to a sandbox: that takes "sandbox: true".')
  return { description: 'whatever stays in the sandbox', sandbox: true }
}

function patternScope({ tool, ruling }: Action, patterns: string[]): Scope {
  if (!ruling?.subject)
    refuse('invalid_input', 'Nothing was approved. Only commands and files can be allowed by a pattern.')
  const named = ruling.gatedParts.filter((part) =>
    patterns.some((each) => allowanceCovers(each, part, ruling.subject === 'command')),
  )
  const despite = [...new Set(named.flatMap(({ askedBy = [] }) => askedBy))]
  return {
    description: `${ruling.subject === 'command' ? 'commands' : `${tool} on files`} like ${patterns.join(', ')}`,
    patterns,
    despite: despite.length > 0 ? despite : undefined,
  }
}

/** A pattern that misses the call at hand is probably a slip, and would allow something that nobody has looked at. */
function requireFitting(state: SessionState, allowance: Allowance, action: Action): void {
  const parts = action.ruling?.gatedParts ?? []
  const [missed] = uncoveredParts(state, [...state.allowances, allowance], action)
  if (missed) {
    const cause = missed.doubt ?? missed.caution
    const hint = cause ? ` A pattern with * cannot, since ${cause}.` : ''
    refuse('invalid_input', `Nothing was approved. No pattern covers "${missed.text}".${hint}`)
  }
  const isCommand = action.ruling?.subject === 'command'
  const idle = allowance.patterns?.find((each) => !parts.some((part) => allowanceCovers(each, part, isCommand)))
  if (idle !== undefined)
    refuse('invalid_input', `Nothing was approved. The pattern "${idle}" covers nothing that this call asks for.`)
}

/** One that is shown anew because it changed is left to be looked at. */
function passWaiting(decision: Decision, by: Person): void {
  for (const action of decision.state.actions) {
    const isWaiting = action.state === 'awaiting_approval' || action.state === 'undo_window'
    if (isWaiting && action.sentBack === 0 && isAllowed(decision.state, action))
      decision.emit('action_passed', { actionId: action.id, via: 'allowance', by: by.name })
  }
}
