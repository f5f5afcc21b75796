import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { startPostgres } from './postgres.ts'
import { programs } from './programs.ts'

/** The command and the console are tested as they ship, so `dist` must not be older than the source. */
function build(): void {
  const script = join(import.meta.dirname, '../../scripts/ready.js')
  execFileSync(process.execPath, [script, '--build-only'], { stdio: 'inherit' })
}

/** Prepares what the system tests share, and gives the function that removes it. */
export default async function beforeRun(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  build()
  project.onTestsRerun(build)
  if (!programs.initdb) return undefined
  const postgres = await startPostgres({ isDurable: false })
  project.provide('postgresUrl', postgres.url)
  return postgres.stop
}
