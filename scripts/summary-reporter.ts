import { relative } from 'node:path'
import type { Reporter, TestModule } from 'vitest/node'
import { programs } from '../test/support/programs.ts'

const NAMES: Record<keyof typeof programs, string> = {
  chromium: 'Chromium',
  firefox: 'Firefox',
  initdb: 'PostgreSQL',
  tmux: 'tmux',
  opencode: 'opencode',
}

/** Names what was skipped, and ends with one plain line of totals. With `FORBID_SKIPS` set, a skipped test fails the run. */
export class SummaryReporter implements Reporter {
  #lastLine = ''

  onInit(): void {
    process.once('exit', () => console.log(this.#lastLine))
  }

  onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[]): void {
    const inState = (module: TestModule, state: 'passed' | 'failed' | 'skipped'): number =>
      [...module.children.allTests(state)].length
    const total = (state: 'passed' | 'failed' | 'skipped'): number =>
      modules.reduce((sum, module) => sum + inState(module, state), 0)
    const brokenFiles = modules.filter((module) => !module.ok() && inState(module, 'failed') === 0).length
    let failed = total('failed') + brokenFiles + errors.length

    const missing = Object.entries(NAMES).flatMap(([program, name]) =>
      programs[program as keyof typeof NAMES] ? [] : [name],
    )
    const skipping = modules.filter((module) => inState(module, 'skipped') > 0)
    if (skipping.length > 0) {
      console.log(missing.length > 0 ? `Skipped (not installed here: ${missing.join(', ')}):` : 'Skipped:')
      for (const module of skipping)
        console.log(`  ${relative('.', module.moduleId)} (${inState(module, 'skipped')} tests)`)
    }
    if (process.env.FORBID_SKIPS && skipping.length > 0) {
      failed += total('skipped')
      process.exitCode = 1
    }
    const skipped = skipping.length > 0 && !process.env.FORBID_SKIPS ? `, ${total('skipped')} skipped` : ''
    this.#lastLine = `${total('passed')} passed, ${failed} failed${skipped}`
  }
}
