import { resolve } from 'node:path'
import { defineConfig } from 'vitest/config'
import { ENTRIES } from './scripts/entries.ts'
import { SummaryReporter } from './scripts/summary-reporter.ts'

/** The console and the examples import the package by its name, as users do. */
const alias = Object.entries(ENTRIES).map(([name, source]) => ({
  find: new RegExp(name === 'index' ? '^turnwise$' : `^turnwise/${name}$`),
  replacement: resolve(import.meta.dirname, source),
}))

export default defineConfig({
  resolve: { alias },
  test: {
    include: ['{src,test,console,examples}/**/*.test.{ts,tsx}'],
    reporters: ['default', new SummaryReporter()],
    // Most suites wait on processes, so they need no spare core.
    maxWorkers: '100%',
    // These only end a hang. No test measures speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
})
