import { z } from 'zod'
import { count, duration, keysOf, positiveDuration } from './fields.ts'

const share = z.number().min(0).max(1)

const statement = z
  .string()
  .min(1)
  .refine((text) => !/[?？؟]\s*$/.test(text), 'expected a statement, not a question')

const calendar = z
  .string()
  .min(1)
  .refine(
    (source) => !source.includes('://') || (/^(?:https?|webcal):/i.test(source) && URL.canParse(source)),
    'expected the path of an ICS file, or an http, https or webcal address',
  )

/** The sentences that a due note's paragraph is put together from. */
export const DEFAULT_TEMPLATES = {
  note: 'You asked me to check in on “{title}”.',
  noteState: 'Your note says: “{state}”',
  event: 'Your calendar has “{title}” {due}.',
  noteHelp: 'Update or close the note when it has moved on.',
  last: 'I will leave it with you from here.',
}

const templateKeys = Object.fromEntries(
  Object.entries(DEFAULT_TEMPLATES).map(([name, text]) => [name, statement.default(text)]),
) as Record<keyof typeof DEFAULT_TEMPLATES, z.ZodDefault<typeof statement>>

export const addendaKeys = {
  addenda: keysOf({
    enabled: z.boolean().optional(),
    channels: z.array(z.string().min(1)).optional(),
    closing: statement.default('Take your time with that.'),
    rule: z.enum(['line', 'dashes']).default('line'),
    stickers: z.boolean().default(true),
    window: count.max(5000).default(200),
    thresholds: keysOf({
      first: share.default(0.55),
      bestForSecond: share.default(0.75),
      second: share.default(0.6),
      redundancy: share.default(0.6),
    }).prefault({}),
    spacing: z.int().nonnegative().default(2),
    showings: count.default(3),
    autoTune: z.boolean().default(false),
    calendars: z.array(calendar).default([]),
    calendarRefresh: duration.prefault('15m'),
    useModel: z.boolean().optional(),
    modelTime: positiveDuration.prefault('10s'),
    templates: keysOf(templateKeys).prefault({}),
  })
    .transform(({ calendarRefresh, modelTime, ...rest }) => ({
      ...rest,
      calendarRefreshMs: calendarRefresh,
      modelTimeMs: modelTime,
    }))
    .prefault({}),
}
