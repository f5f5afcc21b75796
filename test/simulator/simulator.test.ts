import { execFile } from 'node:child_process'
import { expect, test, vi } from 'vitest'
import { planOf } from './plan.ts'
import { PLANTED_BUGS } from './planted-bugs.ts'
import { simulate } from './simulate.ts'
import { tellStory } from './story.ts'

const QUICK_SEEDS = 400

// These are bound by CPU, and a busy machine must not fail them.
vi.setConfig({ testTimeout: 600_000 })

function run(args: string[], env: Record<string, string> = {}): Promise<{ code: unknown; output: string }> {
  return new Promise((resolve) => {
    const options = { cwd: import.meta.dirname, env: { ...process.env, ...env } }
    execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    )
  })
}

test(`the first ${QUICK_SEEDS} seeds keep every promise`, async () => {
  const { code, output } = await run(['run.ts', '--seeds', String(QUICK_SEEDS)])
  expect(output).toMatch(new RegExp(`^${QUICK_SEEDS} seeds, 0 failed`))
  expect(code).toBe(0)
})

test.each([949, 5231, 71_860, 94_491, 95_036])(
  'so does seed %i, a rare meeting of faults or strategies',
  async (seed) => {
    expect((await simulate(seed)).failures.map(({ message }) => message)).toEqual([])
  },
)

test.each([1, 3])('a seed with %i nodes plays the same way twice', async (nodes) => {
  let seed = 0
  while (planOf(seed).nodes !== nodes || planOf(seed).length < 20) seed++
  const play = () => simulate(seed).then(({ world }) => world.ledgers.map((ledger) => tellStory(world, ledger)))
  expect(await play()).toEqual(await play())
})

test.each(Object.entries(PLANTED_BUGS))('it notices when %s', async (name, { caughtBy }) => {
  const { code, output } = await run(['--import', './plant.ts', 'run.ts', '--seeds', '2000', '--until', caughtBy], {
    PLANTED_BUG: name,
  })
  expect(output).toContain(`, ${caughtBy}: `)
  expect(code).toBe(1)
})
