import { aroundAll, expect, vi } from 'vitest'
import { forgetKept } from '../../src/sandbox/keys.ts'
import './package-name.ts'

// A worker runs many files, so each file must leave the process as it found it.

const sharedState = () => ({
  env: { ...process.env },
  cwd: process.cwd(),
  fetch: globalThis.fetch,
  hasFakeTimers: vi.isFakeTimers(),
  errorListeners: process.listenerCount('uncaughtException'),
})

const found = sharedState()

aroundAll(async (runFile) => {
  await runFile()
  // A runtime that a test has crashed never lets go of its keys and its sandbox setting.
  forgetKept()
  vi.unstubAllEnvs().unstubAllGlobals().restoreAllMocks()
  expect(sharedState(), 'what this file leaves to the next').toEqual(found)
})
