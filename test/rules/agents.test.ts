import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { LLMock } from '@copilotkit/aimock'
import { describe, expect, onTestFinished, test } from 'vitest'
import { type AcpOptions, acpAgent } from '../../src/agents/acp/index.ts'
import { chooseAgent } from '../../src/cli/agents.ts'
import { parseConfig } from '../../src/config/index.ts'
import { createRuntime } from '../../src/index.ts'
import { problemWithRules } from '../../src/runtime/agent/agent-check.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { mockModel } from '../agents/mock-model.ts'
import { CUSTOMER, chatWith, chatWithModel, SESSION } from '../agents/support.ts'
import { driverOf, logIn, STUB } from '../bridges/acp-support.ts'
import { opencodeEnv } from '../bridges/opencode.ts'
import type { ScriptLine } from '../bridges/stub-agent.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { type Rules, toolsIn } from './support.ts'

const RULES: Rules = [
  { tool: 'shell', match: ['touch *', 'echo *'], gate: 'none' },
  { tool: 'shell', match: 'rm *', gate: 'never', reason: 'Move it to the bin.' },
  { tool: 'edit_file', match: 'src/**', gate: 'none' },
  { tool: 'write_file', match: 'vendor/', gate: 'never' },
  { tool: 'read_file', match: 'secret.txt', gate: 'never' },
]

describe('the model agent', () => {
  test('is told which rule forbids a call and why, and is not told to give up', async () => {
    const { mock, say } = await chatWithModel(undefined, { tools: toolsIn(tempDir()) }, {}, { rules: RULES })
    mock.will({ calls: [['shell', { command: 'rm old' }]] })
    await say('tidy up')
    expect(mock.last()).toMatch(/rules forbid it.*rm \*.*Move it to the bin.*Take another way/)
    expect(mock.last()).not.toContain('the person refused it')
  })

  test('learns nothing of a forbidden file from a call that would have failed', async () => {
    const workdir = tempDir()
    mkdirSync(join(workdir, 'vendor'))
    writeFileSync(join(workdir, 'vendor/a'), 'text')
    const { mock, say, view } = await chatWithModel(undefined, { tools: toolsIn(workdir) }, {}, { rules: RULES })
    mock.will({ calls: [['edit_file', { path: 'vendor/a', oldText: 'guess', newText: '' }]] })
    await say('go')
    expect((await view()).actions).toMatchObject([{ state: 'rejected', preview: undefined }])
  })

  test("has an MCP server's tools ruled by their names and arguments", async () => {
    const mock = await mockModel()
    const shop = { command: process.execPath, args: [join(import.meta.dirname, '../agents/mcp-server.ts')] }
    const rules: Rules = [
      { tool: 'shop_order_place', args: { item: 'tea*' }, gate: 'none' },
      { tool: 'shop_*', match: 'gold', gate: 'never' },
    ]
    const agent = await chooseAgent({}, parseConfig({ ...mock.config, mcpServers: { shop } }, tempDir()), {})
    const chat = await chatWith(agent, { rules })
    mock.will(
      ...['teapot', 'gold', 'cake'].map((item) => ({ calls: [['shop_order_place', { item }] as [string, object]] })),
    )
    await chat.send('order')
    await chat.actions('done', 'rejected', 'awaiting_approval')

    expect(problemWithRules(agent, parseConfig({ rules: [...rules, ...RULES] }))).toBeNull()
    expect(problemWithRules(agent, parseConfig({ rules: [{ tool: 'bash', gate: 'never' }] }))).toMatch(/"bash".*shell/)
  })
})

test('a participant reads nothing of the rules', async () => {
  const chat = await chatWith(
    {
      name: 'once',
      tools: { shell: { ...toolsIn(tempDir()).shell, participants: true, confinement: 'confined' } },
      step: (step) => step.input.length > 0 && step.propose('shell', { command: 'rm old' }),
    },
    { rules: RULES },
  )
  await chat.sayAs(CUSTOMER, 'go')
  expect(JSON.stringify(await chat.view())).toMatch(/confined.*the bin|the bin.*confined/)
  expect(await chat.customersView()).not.toMatch(/confined|the bin|rm \*/)
  const call = { tool: 'shell', args: { command: 'ls' }, sessionId: SESSION }
  await expect(chat.runtime.explainGate(call, CUSTOMER)).rejects.toMatchObject({ code: 'forbidden' })
})

describe('a permit is ruled on again as it starts', () => {
  async function waitingForLink() {
    const workdir = tempDir()
    const link = join(workdir, 'link')
    symlinkSync('a', link)
    const state = { confinement: 'confined' as 'confined' | 'keys_hidden', mayRun: [] as boolean[] }
    const chat = await chatWith(
      {
        name: 'own',
        workdir,
        confinement: () => state.confinement,
        async step(step) {
          if (step.input.length === 0) return
          const outcome = Promise.resolve('written')
          state.mayRun.push(await step.permit({ description: 'write', subject: { paths: ['link'] }, outcome }))
          await new Promise((resolve) => setImmediate(resolve))
        },
      },
      { rules: RULES },
    )
    await chat.send('go')
    const [{ id }] = await chat.actions('awaiting_approval')
    return { ...chat, link, state, approve: () => chat.runtime.approve(SESSION, id) }
  }

  test('and refused if its link now leads to a forbidden file', async () => {
    const { link, state, approve, actions } = await waitingForLink()
    rmSync(link)
    symlinkSync('vendor/a', link)
    await approve()
    await actions('rejected')
    await expect.poll(() => state.mayRun).toEqual([false])
  })

  test('and shown anew if it is less confined than its card said', async () => {
    const { state, approve, actions, view } = await waitingForLink()
    state.confinement = 'keys_hidden'
    await approve()
    await expect
      .poll(async () => (await view()).actions)
      .toMatchObject([{ state: 'awaiting_approval', confinement: 'keys_hidden' }])
    expect(state.mayRun).toEqual([])
    await approve()
    expect(await actions('done')).toMatchObject([{ output: 'written' }])
  })
})

async function codingAgent(options: Partial<AcpOptions> & { workdir: string }) {
  const agent = await acpAgent({ command: STUB, ...options })
  const config = { rules: RULES }
  const runtime = await createRuntime({ agent: { ...agent, confinement: undefined }, store: memoryStore(), config })
  onTestFinished(() => runtime.close())
  return { runtime, ...driverOf(runtime) }
}

test("a coding agent's requests get the gates of the rules for our tools", async () => {
  const workdir = tempDir()
  const diff = (path: string) => [{ type: 'diff' as const, path: join(workdir, path), newText: 'new' }]
  const requests: [NonNullable<ScriptLine['ask']>, string][] = [
    [{ rawInput: { command: 'touch a' } }, 'none'],
    [{ rawInput: { command: ['bash', '-lc', 'touch a && echo b'] } }, 'none'],
    [{ rawInput: { command: ['echo', 'a; rm b'] } }, 'none'],
    [{ rawInput: { command: ['bash', '-lc', 'touch a; rm b'] } }, 'never'],
    [{ rawInput: { command: 'touch a', workdir: '..' } }, 'approve'],
    [{ rawInput: { command: 'echo > a', cwd: 'vendor' } }, 'never'],
    [{ title: 'touch a' }, 'always'],
    [{ kind: 'edit', content: diff('src/a.js') }, 'none'],
    [{ kind: 'edit', locations: [{ path: 'src/a.js' }], content: diff('vendor/a.js') }, 'never'],
    [{ kind: 'edit', rawInput: { file_path: '../src/a.js' } }, 'approve'],
    [{ kind: 'edit' }, 'always'],
    [{ kind: 'delete', locations: [{ path: 'src/a.js' }] }, 'approve'],
    [{ kind: 'delete', locations: [{ path: 'vendor' }] }, 'never'],
    [{ kind: 'read', rawInput: { path: 'secret.txt' } }, 'never'],
  ]
  const lines: ScriptLine[] = requests.map(([ask], index) => ({
    ask: { ...ask, toolCallId: `c${index}` },
    goesOn: true,
  }))
  writeFileSync(join(workdir, 'script.json'), JSON.stringify([...lines, { after: 'end' }]))
  const { runtime, send, view } = await codingAgent({ workdir })
  await send('script')
  await expect.poll(async () => (await view()).actions.length).toBe(requests.length)

  const gates = (await view()).actions.map(({ gate, ruling, state }) =>
    state === 'rejected' ? 'never' : ruling?.mustAsk ? 'always' : gate,
  )
  expect(gates).toEqual(requests.map(([, gate]) => gate))
  expect(await runtime.explainGate({ tool: 'write_file', args: { path: 'vendor/a' } })).toMatchObject({ gate: 'never' })
  writeFileSync(join(workdir, 'end'), '')
  await expect.poll(() => logIn(workdir, 'prompt').at(1)?.text).toMatch(/was rejected.*Move it to the bin/)
})

test.skipIf(!programs.opencode)('the real opencode works under rules', { timeout: 400_000 }, async () => {
  const workdir = tempDir()
  const model = new LLMock({ port: 0 })
  const call = (name: string, args: object) => ({ toolCalls: [{ name, arguments: JSON.stringify(args) }] })
  const when = (words: string) => ({
    predicate: ({ messages }: { messages: unknown[] }) => JSON.stringify(messages.at(-1)).includes(words),
  })
  model.on({ predicate: ({ tools }) => !tools?.length }, { content: 'A title' })
  model.on(when('Move it to the bin'), { content: 'I will use the bin.' })
  model.on({ predicate: ({ messages }) => messages.at(-1)?.role === 'tool' }, { content: 'Done.' })
  model.on(when('was rejected'), { content: 'Understood.' })
  model.on(when('make it'), call('bash', { command: 'touch marker && echo made', description: 'Make' }))
  model.on(when('remove it'), call('bash', { command: 'echo going; /bin/rm marker', description: 'Remove' }))
  for (const folder of ['src', 'vendor'])
    model.on(when(`write ${folder}`), call('write', { filePath: join(workdir, folder, 'a.txt'), content: 'one\n' }))
  await model.start()
  onTestFinished(() => model.stop())
  const { say } = await codingAgent({
    command: [programs.opencode ?? '', 'acp'],
    workdir,
    env: opencodeEnv(tempDir(), model.url),
    startTime: '2m',
  })

  expect((await say('make it')).action).toMatchObject({ state: 'done', gate: 'none' })
  expect(await say('remove it')).toMatchObject({
    action: { state: 'rejected' },
    text: expect.stringContaining('the bin'),
  })
  expect((await say('write src')).action).toMatchObject({ state: 'done', gate: 'none' })
  expect((await say('write vendor')).action).toMatchObject({ state: 'rejected' })
  expect(readFileSync(join(workdir, 'src/a.txt'), 'utf8')).toBe('one\n')
  expect(['marker', 'vendor'].map((name) => existsSync(join(workdir, name)))).toEqual([true, false])
})
