import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { createRuntime, type RuntimeOptions } from '../../src/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'

/** A runtime on the memory store and the virtual clock, closed when the test ends. */
export async function testRuntime(options: Partial<RuntimeOptions> & Pick<RuntimeOptions, 'agent'>) {
  const parts = { store: memoryStore(), clock: virtualClock(), ...options }
  const runtime = await createRuntime(parts)
  onTestFinished(() => runtime.close())
  return { runtime, store: parts.store, clock: parts.clock as ReturnType<typeof virtualClock> }
}

/** An empty folder, removed when the test ends. */
export function tempDir(): string {
  const dir = mkdtempSync(join(tmpdir(), 'turnwise-'))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }))
  return dir
}
