import type { GateExplanation } from '../../runtime/agent/explaining.ts'
import { CONFINEMENT_LABELS } from '../../view/wording/actions.ts'
import { verbatim } from './printable.ts'

const OUTCOMES: Record<GateExplanation['gate'], string> = {
  none: 'it runs at once',
  undo: 'it runs after an undo window',
  approve: 'it needs approval',
  never: 'it is refused',
}
const PASSES = { auto: 'but auto mode lets it run at once', allowance: 'but an allowance lets it run at once' }

export function explanationText({ gate, passes, why, confinement, parts, suggestedPatterns }: GateExplanation): string {
  const listed = parts.some((part) => part.why !== why) ? parts : []
  const isAsked = gate === 'approve' && !passes
  const lines = [
    `${gate}: ${OUTCOMES[gate]}${passes ? `, ${PASSES[passes]}` : ''}.`,
    why,
    ...listed.map((part) => `  ${part.gate.padEnd(7)}  ${part.why}`),
    confinement && `Sandbox: ${CONFINEMENT_LABELS[confinement]}.`,
    isAsked && suggestedPatterns.length > 0 && `Its card would offer to allow: ${suggestedPatterns.join(', ')}`,
  ]
  return lines.flatMap((line) => (line ? [verbatim(line)] : [])).join('\n')
}
