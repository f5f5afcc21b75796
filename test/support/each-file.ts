import { afterAll, expect, vi } from 'vitest'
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

afterAll(() => {
  forgetKept()
  vi.unstubAllEnvs().unstubAllGlobals().restoreAllMocks()
  expect(sharedState(), 'what this file leaves to the next').toEqual(found)
})
