import type { Confinement, Gate } from '../vocabulary.ts'

// The runtime reads a call against the config's rules, and events record what it found. So the core needs neither a
// shell parser nor the disk to apply the mode and the allowances.

/** One of the config's `rules`. */
export interface GateRule {
  tool: string
  match?: string
  /** A pattern for each of these arguments. */
  args?: Record<string, string>
  gate: Gate | 'never'
  /** What the agent and the card say of it. */
  reason?: string
  /** Whether it also loosens a gate in a participant's turn. */
  participants?: boolean
}

/** A word that the shell works out as it runs, such as `$file` or `src/*`. All that comes of it starts with `prefix`. */
export interface UnknownWord {
  text: string
  prefix: string
}

export type Word = string | UnknownWord

/** One thing that a call does, and that a pattern can cover. */
export type Part = {
  /** As people read it. */
  text: string
  /** Why nobody can tell what it does. Only a pattern without `*` covers it then. */
  doubt?: string
  /** Why it is more than its kind usually is. Only a pattern without `*` covers it then. */
  caution?: string
  /** The name of each rule with a pattern that asks for consent to it. */
  askedBy?: string[]
} & (
  | { kind: 'command'; words: Word[] }
  /** `path` is from the working folder, or absolute if it is outside. Links are followed in both. */
  | { kind: 'read' | 'write'; path: string; absolutePath: string }
  | { kind: 'text' }
)

/** How a call came by its gate. */
export interface Ruling {
  /** A sentence for the card. */
  why: string
  /** The rule that decided, if one did. With the gate `never`, the action is rejected at once. */
  rule?: GateRule
  /** The gate that it would have without rules. */
  toolGate: Gate
  /** Set if no mode or allowance stands in for an operator's approval. */
  mustAsk?: true
  /** What its parts are, for a call that has any. */
  subject?: 'command' | 'files'
  /** The parts that need consent. Allowances by pattern must cover them all. */
  gatedParts: Part[]
  /** Patterns that would cover them, to offer as "allow commands like this". Empty if there are none. */
  suggestedPatterns: string[]
}

/** What the rules and the sandbox say of a call. An ordinary tool's call that no rule names has neither. */
export interface Ruled {
  ruling?: Ruling
  confinement?: Confinement
}

export const isForbidden = ({ ruling }: Ruled): boolean => ruling?.rule?.gate === 'never'

/** A rule's `none` spares the asking. It doesn't make the call a mere read, which may follow a failure or run alongside. */
export const hasEffects = ({ gate, ruling }: Ruled & { gate: Gate }): boolean =>
  gate !== 'none' || (ruling !== undefined && ruling.toolGate !== 'none')

/** What the agent is told of a call that a rule forbids. */
export const refusalOf = ({ ruling }: Ruled): string =>
  `${ruling?.why} Nobody can approve it, so do not repeat or disguise it. Take another way that respects the rule, or leave it to a person.`
