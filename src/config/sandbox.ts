import { z } from 'zod'

export const sandboxKeys = { sandbox: z.boolean().optional() }
