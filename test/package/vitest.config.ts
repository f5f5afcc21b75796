import { defineConfig } from 'vitest/config'

/** An install from git fetches every development tool and builds, which is too slow for `npm test`. */
export default defineConfig({
  test: {
    include: ['test/package/*.install.ts'],
    testTimeout: 15 * 60_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
})
