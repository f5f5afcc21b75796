import { z } from 'zod'
import { count, duration, keysOf, positiveDuration } from './fields.ts'

const isOrigin = (text: string): boolean => URL.canParse(text) && new URL(text).origin === text

export const serverKeys = {
  server: keysOf({
    host: z.string().min(1).default('127.0.0.1'),
    port: z.int().min(0).max(65_535).default(4747),
    hosts: z
      .array(
        z
          .string()
          .regex(/^[\w.-]+$/, 'expected a host name without scheme or port')
          .toLowerCase(),
      )
      .default([]),
    origins: z.array(z.string().refine(isOrigin, 'expected an origin, such as "https://app.example.com"')).default([]),
    participantRequestsPerMinute: count.default(300),
    pendingRequests: count.default(10_000),
    streams: count.default(10_000),
    shutdownGrace: duration.default(5000),
    logLevel: z.enum(['info', 'warn', 'error', 'silent']).default('info'),
  })
    .transform(({ shutdownGrace, ...rest }) => ({ ...rest, shutdownGraceMs: shutdownGrace }))
    .prefault({}),
  retention: positiveDuration.optional(),
}
