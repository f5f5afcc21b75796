import { z } from 'zod'
import { keysOf } from './fields.ts'

/** With `model`, a language model is asked whenever the local judge is unsure. */
const judge = z.enum(['local', 'model']).default('local')

export const judgeKeys = {
  judges: keysOf({ stop: judge, relation: judge, model: z.string().min(1).optional() }).prefault({}),
}
