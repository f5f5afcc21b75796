import { execFile } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { CHECKERS } from './checkers/index.ts'
import { type Plan, planOf } from './plan.ts'
import { PLANTED_BUGS } from './planted-bugs.ts'
import { simulate } from './simulate.ts'
import { tellStory } from './story.ts'

const QUICK_SEEDS = 400

// These are bound by CPU, and a busy machine must not fail them.
vi.setConfig({ testTimeout: 600_000, hookTimeout: 1_200_000 })

function node(...args: string[]): Promise<{ code: unknown; output: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, args, { cwd: import.meta.dirname }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    )
  })
}

test(`the first ${QUICK_SEEDS} seeds keep every promise`, async () => {
  const { code, output } = await node('run.ts', '--seeds', String(QUICK_SEEDS))
  expect(output).toMatch(new RegExp(`^${QUICK_SEEDS} seeds, 0 failed`))
  expect(code).toBe(0)
})

test.each([949, 5231, 71_860, 94_491, 95_036])(
  'so does seed %i, a rare meeting of faults or strategies',
  async (seed) => {
    expect((await simulate(planOf(seed))).failures.map(({ message }) => message)).toEqual([])
  },
)

test.each<[string, (plan: Plan) => unknown]>([
  ['one server', ({ servers }) => servers === 1],
  ['a cluster and a chat', ({ isCluster, chat }) => isCluster && chat],
])('a seed with %s plays the same way twice', async (_, fits) => {
  let seed = 0
  while (!fits(planOf(seed)) || planOf(seed).length !== 20) seed++
  const play = async () => tellStory((await simulate(planOf(seed))).simulation)
  expect(await play()).toBe(await play())
})

test('a run goes on from its progress file, and keeps the failures that it had found', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'turnwise-simulator-'))
  onTestFinished(() => rmSync(dir, { recursive: true }))
  const file = join(dir, 'progress.json')
  const failures = ['seed 1, session 0, gates: a1 ran twice']
  writeFileSync(
    file,
    JSON.stringify({ range: '0 to 9', next: 6, counts: { seeds: 6, failed: 1 }, cpuSeconds: 1, failures }),
  )

  expect(await node('run.ts', '--seeds', '11', '--progress', file)).toMatchObject({ code: 2 })
  const { code, output } = await node('run.ts', '--seeds', '10', '--jobs', '2', '--progress', file)
  expect(output).toContain(`${failures[0]}\n10 seeds, 1 failed`)
  expect(code).toBe(1)
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ next: 10, failures })
})

describe('planted bugs', () => {
  let output = ''
  beforeAll(async () => {
    output = (await node('--no-warnings', 'plant.ts')).output
  })

  test('there is one for each checker', () => {
    const caughtBy = new Set(Object.values(PLANTED_BUGS).map((bug) => bug.caughtBy))
    expect(caughtBy).toEqual(new Set(CHECKERS.map(({ name }) => name)))
  })

  test.each(Object.keys(PLANTED_BUGS))('it notices when %s', (name) => {
    expect(output.split('\n').find((line) => line.startsWith(`${name}: `)) ?? output).toContain(
      `${name}: caught in seed`,
    )
  })
})
