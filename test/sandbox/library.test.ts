import { existsSync } from 'node:fs'
import { describe, expect, it, onTestFinished } from 'vitest'
import { fileTools, shellTool } from '../../src/agents/tools/index.ts'
import { type Agent, createRuntime } from '../../src/index.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { folderWith, hasBubblewrap, withoutSandbox } from './support.ts'

async function open(config: object, calls: [string, object][] = []) {
  const { dir, at } = folderWith({ 'work/questions/pending.md': 'MARKED' })
  const agent: Agent = {
    name: 'mine',
    tools: { shell: shellTool({ workdir: at('work') }), ...fileTools({ workdir: at('work') }) },
    step: (step) => step.text && Promise.all(calls.map(([tool, args]) => step.propose(tool, args))),
  }
  const store = sqliteStore(at('work/chat.db'))
  const runtime = await createRuntime({ agent, store, configDir: dir, config: { mode: 'auto', ...config } })
  onTestFinished(() => runtime.close())
  return { runtime, at }
}

describe.skipIf(!hasBubblewrap)('tools that are made in code', () => {
  it("keep to the runtime's store, question files and setting, without being told", async () => {
    const command = 'cat chat.db chat.db-wal questions/pending.md; touch ../beside; echo ran'
    const { runtime, at } = await open({ sandbox: true, questions: { dir: 'work/questions' } }, [
      ['shell', { command }],
      ['read_file', { path: 'chat.db' }],
    ])
    await runtime.send('s', { text: 'go', now: true })
    await runtime.settled('s')
    const [ran, read] = (await runtime.view('s')).actions
    expect(ran?.output).toContain('ran\n')
    expect(ran?.output).not.toMatch(/SQLite|MARKED/)
    expect(read?.reason).toContain('off limits')
    expect(existsSync(at('beside'))).toBe(false)
  })

  it('can ask to run outside, where only the config confines them', async () => {
    const { runtime } = await open({ sandbox: true }, [['shell', { command: 'pwd', outsideSandbox: true }]])
    await runtime.send('s', { text: 'go', now: true })
    expect(await runtime.settled('s')).toBe('awaiting_command')
    expect((await runtime.view('s')).actions).toMatchObject([{ confinement: 'outside' }])
  })
})

it.each([
  [undefined, 1],
  [false, 0],
])('on a system without a sandbox, the setting %s gives %i problems', async (sandbox, count) => {
  withoutSandbox()
  expect((await open({ sandbox })).runtime.problems()).toHaveLength(count)
})
