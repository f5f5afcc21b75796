import type { Confinement, Mode } from '../../core/vocabulary.ts'
import type { ActionView } from '../types.ts'

export const CONFINEMENT_LABELS: Record<Confinement, string> = {
  confined: 'Confined to the working folder and the listed hosts',
  keys_hidden: "Not confined, but it cannot reach this server's keys",
  off: 'Not confined: the sandbox is turned off',
  outside: 'Not confined: it asks to run outside the sandbox',
  unavailable: 'Not confined: this system has no sandbox',
}

/** How an action came by its gate. A file that no rule is about has its tool's gate, which needs no explaining. */
export const groundsOf = ({ ruling, gate }: ActionView): string | undefined =>
  ruling && (ruling.rule || ruling.mustAsk || ruling.subject === 'command' || gate !== ruling.toolGate)
    ? ruling.why
    : undefined

/** The allowances that a card can offer for an action. `patterns` is empty if it has none to suggest. */
export function allowancesOffered(
  { ruling, confinement }: ActionView,
  mode: Mode,
): { exact: boolean; patterns: string[]; sandbox: boolean } {
  const exact = mode === 'normal' && !ruling?.mustAsk
  return {
    exact,
    patterns: exact ? (ruling?.suggestedPatterns ?? []) : [],
    sandbox: exact && confinement === 'confined',
  }
}

const CAUSES: Record<NonNullable<ActionView['sentBack']>, string> = {
  gate: 'its tool now has a stricter gate',
  changed: 'it has changed since it was last shown',
  mode: "the session's mode changed before it could start",
  allowance: 'its allowance was revoked before it could start',
}

/** Why an action that had passed its gate had to meet it again; undefined if it never had to. */
export const describeSentBack = ({ sentBack }: ActionView): string | undefined =>
  sentBack && `This is shown again, because ${CAUSES[sentBack]}.`
