import type { Gate, Mode, Tool } from '../../src/index.ts'
import type { Dice } from './dice.ts'
import { SECRET } from './people.ts'

type Declaration = Pick<Tool, 'gate' | 'estimate' | 'idempotent' | 'whileBusy'>

/** The loosest first. */
export const GATES = ['none', 'undo', 'approve'] as const satisfies Gate[]

export const TOOLS: Record<string, Declaration & { expectedGate: Gate }> = {
  read: { expectedGate: 'none', gate: 'none', idempotent: true },
  search: { expectedGate: 'none', gate: 'none', whileBusy: 'restart' },
  crawl: { expectedGate: 'none', gate: 'none', whileBusy: 'parallel' },
  email: { expectedGate: 'undo' },
  save: { expectedGate: 'undo', idempotent: true, whileBusy: 'extend' },
  pay: { expectedGate: 'approve', gate: 'approve' },
  deploy: { expectedGate: 'approve', estimate: '1m' },
}

/** Like a runbook's check, it needs no gate unless the session is guided. */
export const CHECK = 'check'

/** What the tools are like just now. Every process sees the same. */
export class Toolbox {
  readonly #gates = new Map<string, Gate>()
  readonly #versions = new Map<string, number>()

  gateOf(tool: string, mode: Mode): Gate {
    if (tool === CHECK) return mode === 'guided' ? 'approve' : 'none'
    return this.#gates.get(tool) ?? TOOLS[tool]?.expectedGate ?? 'approve'
  }

  previewOf(tool: string): string {
    return `${SECRET} version ${this.#versions.get(tool) ?? 0}`
  }

  changeGate(tool: string, dice: Dice): void {
    this.#gates.set(tool, dice.pick([...GATES, 'approve']))
  }

  changePreview(tool: string): void {
    this.#versions.set(tool, (this.#versions.get(tool) ?? 0) + 1)
  }
}
