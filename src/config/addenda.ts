import { z } from 'zod'
import { keysOf } from './fields.ts'

export const addendaKeys = {
  addenda: keysOf({ enabled: z.boolean().optional() }).prefault({}),
}
