import { availableParallelism, tmpdir } from 'node:os'
import { join } from 'node:path'
import { defaultExclude, defineConfig } from 'vitest/config'
import { SummaryReporter } from './scripts/summary-reporter.ts'
import { WaitingFirst } from './scripts/waiting-first.ts'

/** What `npm run test:quick` runs. None of it needs a build, a database server or a browser. */
const QUICK = ['{src,console}/**/!(postgres).test.ts', 'test/{transcripts,runtime,memory,wakes}/*.test.ts']

/** Without it, Node 22 slows every promise once anything has used an `AsyncLocalStorage`. It is Node 24's default. */
const ASYNC_CONTEXT_FLAG = '--experimental-async-context-frame'

export default defineConfig({
  test: {
    reporters: ['default', new SummaryReporter()],
    // Node loads the source itself, and once for all the files of a worker. Vite's transform runs at half the speed.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    isolate: false,
    setupFiles: ['test/support/each-file.ts'],
    // Workers and the programs that they start then compile each module once between them.
    env: { NODE_COMPILE_CACHE: join(tmpdir(), 'node-compile-cache') },
    execArgv: process.allowedNodeEnvironmentFlags.has(ASYNC_CONTEXT_FLAG) ? [ASYNC_CONTEXT_FLAG] : [],
    // Many suites wait for other processes, and the extra workers use the cores meanwhile.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: WaitingFirst },
    // These only end a hang. No test measures speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    projects: [
      { extends: true, test: { name: 'quick', include: QUICK } },
      {
        extends: true,
        test: {
          name: 'system',
          include: ['{src,test,examples}/**/*.test.ts'],
          exclude: [...defaultExclude, ...QUICK],
          globalSetup: 'test/support/before-run.ts',
        },
      },
    ],
  },
})
