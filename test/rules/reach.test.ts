import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { shellTool } from '../../src/agents/tools/index.ts'
import { createRuntime } from '../../src/index.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { hasBubblewrap } from '../sandbox/support.ts'
import { tempDir, testRuntime } from '../support/runtime.ts'
import { SCRIPTED_FIX, SECOND_FIX } from './scripted-fix.ts'
import { gateUnder, RECOMMENDED, toolsIn } from './support.ts'

const FILES = {
  'package.json': JSON.stringify({
    type: 'module',
    scripts: { test: 'node --test', lint: 'node --check src/cart.js', build: 'mkdir -p dist && cp src/*.js dist' },
  }),
  'src/money.js': 'export const sum = (amounts) => amounts.reduce((a, b) => a + b, 0)\n',
  'src/cart.js': "import { sum } from './money.js'\n\nexport const total = (items) => sum(items)\n",
  'test/cart.test.js':
    "import assert from 'node:assert'\nimport test from 'node:test'\nimport { total } from '../src/cart.js'\n" +
    "test('adds up', () => assert.equal(total([0.1, 0.1, 0.1]), 0.3))\n",
}

function project() {
  const home = tempDir()
  const workdir = join(home, 'shop')
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(workdir, path)), { recursive: true })
    writeFileSync(join(workdir, path), text)
  }
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.invalid\n')
  const env = { PATH: process.env.PATH, HOME: home, npm_config_update_notifier: 'false' }
  const sh = (script: string) =>
    execFileSync('sh', ['-c', script], { cwd: workdir, env, encoding: 'utf8', stdio: 'pipe' })
  sh(
    'git init -q --bare ../origin && git init -q && git remote add origin ../origin && git add -A && git commit -qm Start',
  )
  return { workdir, env, sh }
}

// The script edits with GNU sed.
test.skipIf(process.platform !== 'linux')(
  "a fix of 40 commands takes 3 approvals under the manual's rules, and the others run by a rule",
  { timeout: 180_000 },
  async () => {
    const { workdir, env, sh } = project()
    const left = [...SCRIPTED_FIX]
    const runtime = await createRuntime({
      store: memoryStore(),
      config: { rules: RECOMMENDED, undo: { window: '1ms' } },
      agent: {
        name: 'scripted',
        tools: toolsIn(workdir, env),
        step: (step) => (left.length > 0 ? step.propose('shell', { command: left.shift() }) : undefined),
      },
    })
    onTestFinished(() => runtime.close())

    await runtime.send('s', { text: 'Fix the rounding.', now: true })
    const asked: string[] = []
    while ((await runtime.settled('s')) === 'awaiting_command') {
      const { id, preview, runs } = (await runtime.view('s')).actions.at(-1) ?? expect.fail()
      expect(runs).toEqual([])
      asked.push(preview?.text ?? '')
      await runtime.approve('s', id)
    }

    const { actions } = await runtime.view('s')
    expect(actions.map(({ state }) => state)).toEqual(Array(40).fill('done'))
    expect(asked).toEqual(['node -e "console.log(0.1 * 3)"', 'rm -rf dist', 'git push -u origin fix-rounding'])
    const unasked = actions.filter(({ passed }) => passed?.via !== 'control')
    expect(unasked.filter(({ ruling, gate }) => ruling?.rule?.gate !== gate)).toEqual([])
    expect(unasked.filter(({ gate }) => gate === 'undo')).toHaveLength(7)
    expect(sh('git -C ../origin show fix-rounding:src/cart.js')).toContain('round(sum(items))')
  },
)

test('a second fix takes 10 approvals under the same rules, and only one of them each time', async () => {
  const gateOf = gateUnder(RECOMMENDED, toolsIn(project().workdir))
  const gates = await Promise.all(SECOND_FIX.map((command) => gateOf('shell', { command })))
  const count = (gate: string) => gates.filter((each) => each === gate).length
  expect(['none', 'undo', 'approve', 'always'].map(count)).toEqual([27, 3, 9, 1])
})

test.skipIf(!hasBubblewrap)('it takes 2 if the first allows whatever stays in the sandbox', async () => {
  const left = [...SECOND_FIX]
  // Only the gates are measured: the script's project and its packages are not here.
  const shell = { ...shellTool({ workdir: project().workdir, sandbox: true }), run: () => '' }
  const { runtime } = await testRuntime({
    clock: undefined,
    config: { rules: RECOMMENDED, undo: { window: '1ms' } },
    agent: {
      name: 'scripted',
      tools: { shell },
      step: (step) => (left.length > 0 ? step.propose('shell', { command: left.shift() }) : undefined),
    },
  })
  await runtime.send('s', { text: 'Fix the durations.', now: true })
  let approvals = 0
  while ((await runtime.settled('s')) === 'awaiting_command') {
    const { id } = (await runtime.view('s')).actions.at(-1) ?? expect.fail()
    await runtime.approve('s', id, approvals++ === 0 ? { allow: 'sandbox' } : {})
  }
  expect([approvals, left]).toEqual([2, []])
})
