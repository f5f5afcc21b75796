import { z } from 'zod'
import { count, duration, keysOf, positiveDuration } from './fields.ts'

/** In the order of ISO weekday numbers, from 1. */
const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun']
const DAY_MINUTES = 24 * 60
const EXPECTED_HOURS = 'expected hours such as "08:00-22:00" or "mon-fri 09:00-17:30", or "always"'

/** A daily stretch of local time. If it ends at or before its start, it runs into the next day. */
export interface ActiveHours {
  startMinute: number
  endMinute: number
  /** The ISO weekdays on which it begins. */
  days: number[]
}

function readDays(text: string): number[] | undefined {
  const days: number[] = []
  for (const range of text.split(',')) {
    const ends = range.split(/[-–]/).map((name) => DAYS.indexOf(name.trim()))
    const [first = -1, last = first] = ends
    if (ends.length > 2 || ends.includes(-1)) return undefined
    for (let offset = 0; offset <= (last - first + 7) % 7; offset++) days.push(((first + offset) % 7) + 1)
  }
  return days
}

function readActiveHours(written: string): ActiveHours | undefined {
  const text = written
    .trim()
    .toLowerCase()
    .replace(/^always$/, '00:00-24:00')
  const match = /^(\D*)(\d\d?):([0-5]\d) ?[-–] ?(\d\d?):([0-5]\d)(\D*)$/.exec(text)
  if (!match) return undefined
  const startMinute = Number(match[2]) * 60 + Number(match[3])
  const endMinute = Number(match[4]) * 60 + Number(match[5])
  const days = readDays(`${match[1]}${match[6]}`.trim() || 'mon-sun')
  const isValid = days && startMinute < DAY_MINUTES && endMinute <= DAY_MINUTES
  return isValid ? { startMinute, endMinute, days } : undefined
}

const activeHours = z.string({ error: EXPECTED_HOURS }).transform((text, context) => {
  const hours = readActiveHours(text)
  if (!hours) context.addIssue({ code: 'custom', message: EXPECTED_HOURS })
  return hours ?? z.NEVER
})

const path = z.string().min(1)
const space = z.string().regex(/^spaces\/[\w-]+$/, 'expected the name of a space, such as "spaces/AAAAbc123"')
const projectNumber = z.union([z.int().positive(), z.string().regex(/^\d+$/)], 'expected a project number')

/** Who may talk to the agent, for a service whose accounts have ids of this form. */
export const accessKeys = (accountId: z.ZodType<string>) => ({
  operators: z.array(accountId).default([]),
  participants: z.array(accountId).default([]),
  conversations: z.enum(['listed', 'everyone', 'off']).default('listed'),
})

export type AccessConfig = z.output<z.ZodObject<ReturnType<typeof accessKeys>>>

export const googleChatSchema = keysOf({
  credentials: path,
  space: space.optional(),
  operators: z
    .array(z.string().regex(/^(?:users\/\d+|\S+@\S+)$/, 'expected an email address, or an id such as "users/123"'))
    .min(1, 'expected at least one operator'),
  conversations: z.enum(['operators', 'everyone', 'off']).default('operators'),
  webhook: keysOf({
    url: z.url().optional(),
    projectNumber: projectNumber.transform(String).optional(),
    addOnAccount: z.email().optional(),
  })
    .refine(({ url, projectNumber }) => url ?? projectNumber, 'expected url or projectNumber')
    .refine(({ url, addOnAccount }) => url ?? !addOnAccount, 'expected url beside addOnAccount')
    .optional(),
  pubsub: keysOf({
    subscription: z
      .string()
      .regex(/^projects\/[^/\s]+\/subscriptions\/[^/\s]+$/, 'expected "projects/PROJECT/subscriptions/NAME"'),
    addOn: z.boolean().default(false),
  }).optional(),
  poll: keysOf({ every: positiveDuration.optional(), spaces: z.array(space).default([]) })
    .transform(({ every, spaces }) => ({ everyMs: every, spaces }))
    .optional(),
  rootUrl: z.url().optional(),
})
  .refine(({ webhook, pubsub, poll }) => webhook ?? pubsub ?? poll, 'expected webhook, pubsub or poll, to hear replies')
  .refine(({ poll, operators }) => !poll || operators.every((operator) => operator.startsWith('users/')), {
    path: ['operators'],
    message: 'expected ids such as "users/123", since polled messages carry no email address',
  })

export type GoogleChatConfig = z.output<typeof googleChatSchema>
export type GoogleChatInput = z.input<typeof googleChatSchema>

export const channelKeys = {
  receipts: z.enum(['each', 'batch', 'off']).default('batch'),
  drafts: z.boolean().default(true),
  stopButton: z.boolean().default(true),
  questions: keysOf({
    dir: path.optional(),
    from: z.string().regex(/^.+$/, 'expected one line of text').default('s3-communicator'),
    channels: z.array(z.string().min(1)).optional(),
    heartbeat: positiveDuration.prefault('600s'),
    activeHours: activeHours.prefault('08:00-22:00'),
    escalateAfter: duration.prefault('0s'),
    approvalsAfter: duration.prefault('2m'),
    attempts: count.default(6),
  })
    .transform(({ heartbeat, escalateAfter, approvalsAfter, ...rest }) => ({
      ...rest,
      heartbeatMs: heartbeat,
      escalateAfterMs: escalateAfter,
      approvalsAfterMs: approvalsAfter,
    }))
    .prefault({}),
  googleChat: googleChatSchema.optional(),
}
