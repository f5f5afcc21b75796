import { z } from 'zod'
import { GATES } from '../core/vocabulary.ts'
import { count, keysOf, positiveDuration } from './fields.ts'

const gate = z.enum(GATES).default('approve')

export const acpSettings = keysOf({
  command: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  /** One for each kind of tool call in the protocol. */
  gates: keysOf({
    read: gate,
    edit: gate,
    delete: gate,
    move: gate,
    search: gate,
    execute: gate,
    think: gate,
    fetch: gate,
    switch_mode: gate,
    other: gate,
  }).prefault({}),
  ownPermissions: z.boolean().default(false),
  participants: z.boolean().default(false),
  steering: z.boolean().default(false),
  processes: count.default(16),
  startTime: positiveDuration.prefault('60s'),
  silenceTime: positiveDuration.prefault('5m'),
  cancelTime: positiveDuration.prefault('2s'),
  idleTime: positiveDuration.prefault('10m'),
  stepTime: positiveDuration.optional(),
}).transform(({ startTime, silenceTime, cancelTime, idleTime, stepTime, ...rest }) => ({
  ...rest,
  startTimeMs: startTime,
  silenceTimeMs: silenceTime,
  cancelTimeMs: cancelTime,
  idleTimeMs: idleTime,
  stepTimeMs: stepTime,
}))

export type AcpSettings = z.output<typeof acpSettings>

export const acpKeys = { acp: acpSettings.prefault({}) }
