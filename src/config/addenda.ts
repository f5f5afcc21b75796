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

/** The sentences that a paragraph is put together from. */
export const DEFAULT_TEMPLATES = {
  youSaid: '{when} you said: “{quote}”',
  youAsked: '{when} you asked me: “{quote}”',
  iSaid: '{when} I said: “{quote}”',
  note: 'You asked me to check in on “{title}”.',
  noteState: 'Your note says: “{state}”',
  event: 'Your calendar has “{title}” {due}.',
  upcoming: 'That is {due}.',
  overdue: 'That time has passed. I hope it worked out, and I can help if anything is still open.',
  late: 'That time has passed, and I still owe you an update on it.',
  past: 'I would be glad to hear how it went.',
  prepare: 'If there is anything to get ready, I can help.',
  ahead: 'If there is anything to do before then, I can help.',
  deadline: 'If it is not finished yet, I can help you plan what is left.',
  task: 'If that is still open, I can help with the next step.',
  project: 'I would be glad to hear how that is coming along, and to help with the next part.',
  promise: 'It is still open on my side, and I can take it up next.',
  ongoing: 'I can tell you where that stands whenever you like.',
  waiting: 'I hope you have had news. If not, we can think about what might help.',
  problem: 'I hope that is getting sorted out. If not, I can help with the next step.',
  health: 'I would be glad to hear how things are now, and to help with what comes next.',
  feeling: 'I hope that has eased. If not, I am here to talk it through.',
  idea: 'The idea is still there if you want to take it further.',
  other: 'I would be glad to hear where that stands, and to help with what comes next.',
  noteHelp: 'Update or close the note when it has moved on.',
  last: 'I will leave it with you from here.',
}

const templateKeys = Object.fromEntries(
  Object.entries(DEFAULT_TEMPLATES).map(([name, text]) => [name, statement.default(text)]),
) as Record<keyof typeof DEFAULT_TEMPLATES, z.ZodDefault<typeof statement>>

export const addendaKeys = {
  addenda: keysOf({
    enabled: z.boolean().optional(),
    channels: z.array(z.string().min(1)).default([]),
    closing: statement.default('Take your time with that.'),
    rule: z.enum(['line', 'dashes']).default('line'),
    stickers: z.boolean().default(true),
    window: count.max(5000).default(450),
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
    useModel: z.array(z.enum(['topics', 'writing'])).default([]),
    modelTime: positiveDuration.prefault('4s'),
    templates: keysOf(templateKeys).prefault({}),
  })
    .transform(({ calendarRefresh, modelTime, ...rest }) => ({
      ...rest,
      calendarRefreshMs: calendarRefresh,
      modelTimeMs: modelTime,
    }))
    .prefault({}),
}
