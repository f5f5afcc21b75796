import { z } from 'zod'
import { OPTION_LETTERS } from '../core/questions.ts'
import type { Subject } from './subjects.ts'

const pressed = z.tuple([
  z.enum(['question', 'approval', 'undo', 'take_over', 'pause', 'held']),
  z.string(),
  z.array(z.string()).min(1),
  z.enum([...OPTION_LETTERS, 'text', 'approve', 'reject']),
  z.int().positive().nullish(),
  z.number().optional(),
])

export type Verb = z.output<typeof pressed>[3]

/** What a button sends back. It names what was shown and grants nothing: who pressed it comes from the channel. */
export function pressValue({ kind, sessionId, ids, seq, restoredMs }: Subject, verb: Verb): string {
  const rest = restoredMs !== undefined ? [seq ?? null, restoredMs] : seq !== undefined ? [seq] : []
  return JSON.stringify([kind, sessionId, ids, verb, ...rest])
}

export function readPressValue(value: string): { subject: Subject; verb: Verb } | undefined {
  try {
    const [kind, sessionId, ids, verb, seq, restoredMs] = pressed.parse(JSON.parse(value))
    return { subject: { kind, sessionId, ids, seq: seq ?? undefined, restoredMs }, verb }
  } catch {
    return undefined
  }
}
