import { z } from 'zod'
import { keysOf } from './fields.ts'

/** With `model`, a language model is asked where the local judge is unsure. Unset, it is asked if there is one. */
const judge = z.enum(['local', 'model']).optional()

export const judgeKeys = {
  judges: keysOf({ stop: judge, relation: judge, model: z.string().min(1).optional() }).prefault({}),
}
