import { z } from 'zod'
import { GATES } from '../core/vocabulary.ts'
import { keysOf } from './fields.ts'

const rule = keysOf({ tool: z.string().min(1), match: z.string().min(1).optional(), gate: z.enum([...GATES, 'never']) })

export const ruleKeys = { rules: z.array(rule).default([]) }
