import { z } from 'zod'
import { plainWords } from '../core/language/phrases.ts'
import { MODES, STRATEGIES } from '../core/vocabulary.ts'
import { DEFAULT_SENTENCES } from '../extended-core.ts'
import { count, duration, keysOf, positiveDuration, timeZone } from './fields.ts'

const sentence = z.string().min(1)

const sentenceKeys = Object.fromEntries(
  Object.keys(DEFAULT_SENTENCES).map((name) => [name, sentence.optional()]),
) as Record<keyof typeof DEFAULT_SENTENCES, z.ZodOptional<typeof sentence>>

const budget = keysOf({ tokens: count.optional(), cost: z.number().positive().optional() })

/** The keys that shape turn-taking itself. */
export const conversationKeys = {
  mode: z.enum(MODES).default('normal'),
  timeZone: timeZone.optional(),
  memory: z.boolean().default(false),
  whileBusy: z.enum(STRATEGIES).optional(),
  batch: keysOf({
    window: duration.optional(),
    maxWait: duration.prefault('60s'),
    typingWindow: duration.prefault('2s'),
    typingLapse: duration.prefault('5s'),
    editLapse: positiveDuration.prefault('90s'),
    longestEdit: positiveDuration.prefault('15m'),
    adaptive: z.boolean().optional(),
  })
    .transform(({ window, maxWait, typingWindow, typingLapse, editLapse, longestEdit, adaptive }) => ({
      windowMs: window ?? 10_000,
      maxWaitMs: maxWait,
      typingWindowMs: typingWindow,
      typingLapseMs: typingLapse,
      editLapseMs: editLapse,
      longestEditMs: longestEdit,
      // Left open, it is on for chat channels. A window that somebody chose is not overruled unasked.
      adaptive: adaptive ?? (window === undefined ? undefined : false),
    }))
    .prefault({}),
  undo: keysOf({ window: duration.prefault('7s'), template: sentence.optional() })
    .transform(({ window, template }) => ({ windowMs: window, template }))
    .prefault({}),
  stop: keysOf({
    phrases: z
      .array(z.string().refine((phrase) => plainWords(phrase) !== '', 'expected a short phrase of words'))
      .default([]),
  }).prefault({}),
  verdicts: keysOf({
    outcomes: z.array(z.string().min(1)).min(1).default(['fixed', 'still_open', 'inconclusive']),
  }).prefault({}),
  budgets: keysOf({
    turn: budget.default({}),
    session: budget.default({}),
    participantDay: budget.default({ tokens: 5_000_000 }),
  }).prefault({}),
  recovery: keysOf({ attempts: count.default(3) }).prefault({}),
  limits: keysOf({
    textBytes: count.default(256 * 1024),
    attachments: z.int().nonnegative().default(20),
    requestBytes: count.default(16 * 1024 * 1024),
    historyBytes: count.default(1024 * 1024 * 1024),
    undelivered: count.default(1000),
    undeliveredBytes: count.default(64 * 1024 * 1024),
    undeliveredChars: count.default(2_000_000),
    participantSessions: count.default(500),
    participantDayBytes: count.default(1024 * 1024 * 1024),
    participantDayChars: count.default(32_000_000),
    pageBytes: count.default(8 * 1024 * 1024),
    steps: count.default(50),
    restarts: z.int().nonnegative().default(3),
    parallelRounds: z.int().nonnegative().default(3),
    wakes: z.int().nonnegative().default(100),
    wakesPerHour: count.default(60),
    wakesInARow: count.default(50),
    concurrentSteps: count.default(1024),
    waitingSteps: count.default(10_000),
    toolOutputChars: count.default(32_000),
    stepTime: positiveDuration.prefault('10m'),
    toolTime: positiveDuration.prefault('10m'),
    judgeTime: positiveDuration.prefault('5s'),
  })
    .transform(({ stepTime, toolTime, judgeTime, ...sizes }) => ({
      ...sizes,
      stepTimeMs: stepTime,
      toolTimeMs: toolTime,
      judgeTimeMs: judgeTime,
    }))
    .prefault({}),
  sentences: keysOf(sentenceKeys).prefault({}),
}

/** With `model`, a language model is asked where the local judge is unsure. Unset, it is asked if there is one. */
const judge = z.enum(['local', 'model']).optional()

export const judgeKeys = {
  judges: keysOf({ stop: judge, relation: judge, model: z.string().min(1).optional() }).prefault({}),
}
