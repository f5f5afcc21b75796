import { z } from 'zod'
import { OPTION_LETTERS } from '../core/questions.ts'
import type { Subject } from './hub.ts'

const pressed = z.tuple([
  z.enum(['question', 'approval', 'undo', 'take_over']),
  z.string(),
  z.array(z.string()).min(1),
  z.enum([...OPTION_LETTERS, 'text', 'approve', 'reject']),
  z.int().positive().optional(),
])

export type Verb = z.output<typeof pressed>[3]

/** What a button sends back. It names what was shown and grants nothing: who pressed it comes from the channel. */
export const pressValue = ({ kind, sessionId, ids, seq }: Subject, verb: Verb): string =>
  JSON.stringify([kind, sessionId, ids, verb, ...(seq === undefined ? [] : [seq])])

export function readPressValue(value: string): { subject: Subject; verb: Verb } | undefined {
  try {
    const [kind, sessionId, ids, verb, seq] = pressed.parse(JSON.parse(value))
    return { subject: { kind, sessionId, ids, seq }, verb }
  } catch {
    return undefined
  }
}
