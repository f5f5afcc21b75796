import { defineConfig } from 'vitest/config'

/** A model on a laptop's processor reads a few words a second. */
const PATIENCE_MS = 20 * 60_000

export default defineConfig({
  test: {
    include: ['test/live/*.live.ts'],
    reporters: ['verbose'],
    testTimeout: 3 * PATIENCE_MS,
    expect: { poll: { timeout: PATIENCE_MS, interval: 100 } },
  },
})
