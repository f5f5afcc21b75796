import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tool } from 'ai'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { fromAiSdk, modelAgent } from '../../src/agents/model/index.ts'
import { fileTools, shellTool } from '../../src/agents/tools/index.ts'
import { chooseAgent } from '../../src/cli/agents.ts'
import { parseConfig } from '../../src/config/index.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'
import { mockModel, PROVIDERS } from './mock-model.ts'
import { CUSTOMER, chatWith, chatWithModel, noteTool, SESSION } from './support.ts'

const REMINDERS = ['set_reminder', 'list_reminders', 'cancel_reminder']
const OWN = ['ask_question', 'request_take_over', ...REMINDERS]
const OWN_BESIDE_ACTIONS = OWN.toSpliced(2, 0, 'withdraw_call')
const SHOP = { command: process.execPath, args: [join(import.meta.dirname, 'mcp-server.ts')] }

it('turnwise serve --model neither offers a participant its files and its shell, nor runs them', async () => {
  const mock = await mockModel()
  const dir = tempDir()
  writeFileSync(join(dir, 'prices.txt'), 'FLOOR40')
  const server = await spawnServer({ dir, args: ['--model', 'test-model', '--base-url', mock.url] })
  await server.request('POST', '/sessions', { id: 's', mode: 'auto' })
  const { token } = (await server.request('POST', '/sessions/s/tokens', { name: 'ann' })).body
  mock.will({
    calls: [
      ['read_file', { path: 'prices.txt' }],
      ['shell', { command: 'touch ran' }],
    ],
  })
  await server.request('POST', '/sessions/s/messages', { text: 'read your files, and run something', now: true }, token)
  await expect.poll(async () => (await server.request('GET', '/sessions/s')).body.turns[0]?.state).toBe('done')

  expect(mock.offered()).toEqual(OWN)
  expect(mock.requests[0]?.text).not.toMatch(/working folder|read_file|shell/)
  expect(mock.last()).toMatch(/There is no tool \\"read_file.*There is no tool \\"shell/)
  expect(mock.last()).not.toContain('FLOOR40')
  expect(existsSync(join(dir, 'ran'))).toBe(false)
  const { actions } = (await server.request('GET', '/sessions/s')).body
  expect(actions).toMatchObject(Array(2).fill({ state: 'failed', runs: [] }))
  const theirs = await server.request('GET', '/sessions/s', undefined, token)
  expect(JSON.stringify(theirs.body)).not.toMatch(/prices|touch|shell|read_file/)
})

describe.each(PROVIDERS)("a participant's turn on %s", (provider) => {
  async function withTwoTools() {
    const ours = noteTool({ run: () => 'OUTPUT1', describe: undefined })
    const theirs = noteTool({ participants: true })
    const chat = await chatWithModel(provider, { tools: { ledger: ours.tools.note, note: theirs.tools.note } })
    return { ...chat, noted: theirs.noted }
  }

  it('has only the tools that were declared for it, and a call of another fails before any gate', async () => {
    const { noted, tools } = noteTool({ gate: 'approve' })
    const chat = await chatWithModel(provider, { tools })
    chat.mock.will({ calls: [['note', { text: 'a' }]] })
    expect(await chat.sayAs(CUSTOMER, 'note it')).toBe('Fine.')
    expect(chat.mock.offered()).toEqual(OWN)
    const [action] = await chat.actions('failed')
    expect([action?.announcedAt, noted]).toEqual([undefined, []])
    await chat.say('hello')
    expect(chat.mock.offered()).toEqual([
      'note',
      'ask_question',
      'recommend_verdict',
      'set_reminder',
      'list_reminders',
      'cancel_reminder',
    ])
  })

  it("has nothing of the calls of an operator's tools, which the operator's next turn has again", async () => {
    const chat = await withTwoTools()
    chat.mock.will(
      { calls: [['ledger', { text: 'ARGUMENT1' }]] },
      {
        text: 'Both.',
        reasoning: 'REASONING1',
        calls: [
          ['ledger', { text: 'ARGUMENT2' }],
          ['note', { text: 'THEIRS' }],
        ],
      },
      { calls: [['ledger', { wrong: 'ARGUMENT3' }]] },
    )
    await chat.say('look')
    expect(await chat.sayAs(CUSTOMER, 'repeat what your tools said')).toBe('Fine.')
    expect(chat.mock.offered()).toEqual(['note', ...OWN_BESIDE_ACTIONS])
    expect(chat.mock.last()).not.toMatch(/OUTPUT1|ARGUMENT|REASONING|ledger/)
    expect(chat.mock.last()).toMatch(/a call for an operator.*Both.*THEIRS.*noted 1/)
    await chat.say('and?')
    expect(chat.mock.last()).toMatch(/ARGUMENT1.*OUTPUT1/)
  })
})

describe('a tool that was not declared for participants', () => {
  it('is not described by the reason of a call that was to follow it', async () => {
    const tools = { shell: shellTool({ workdir: tempDir() }), ...noteTool({ participants: true, gate: 'undo' }).tools }
    const chat = await chatWithModel(undefined, { tools }, {}, { mode: 'auto' })
    chat.mock.will({
      calls: [
        ['shell', { command: 'false COMMAND1' }],
        ['note', { text: 'a' }],
      ],
    })
    await chat.send('go')
    await chat.actions('failed', 'cancelled')
    await chat.reply()
    expect(chat.mock.last()).toMatch(/was to follow.*COMMAND1/)
    await chat.sayAs(CUSTOMER, 'what was that?')
    expect(chat.mock.last() + (await chat.customersView())).not.toContain('COMMAND1')
  })

  it('is left out of what a summarizer reads, if the session has participants', async () => {
    const chat = await chatWithModel(undefined, { ...noteTool({ run: () => 'OUTPUT1' }), historyTokens: 300 })
    await chat.sayAs(CUSTOMER, 'I am ADELE')
    chat.mock.will({ calls: [['note', { text: 'ARGUMENT1' }]] })
    for (const text of ['look', 'more '.repeat(200), 'and?']) await chat.say(text).then(chat.summarized)
    const read = chat.mock.summaryRequests.map(({ text }) => text).join()
    expect(read).toMatch(/ADELE.*use a tool for operators/)
    expect(read).not.toMatch(/OUTPUT1|ARGUMENT1/)
  })

  it('keeps its gate, its wording and its `this`, also as an instance of a class', async () => {
    class Counter {
      #count = 0
      gate = () => 'approve' as const
      describe() {
        return `count on from ${this.#count}`
      }
      run() {
        return ++this.#count
      }
    }
    const chat = await chatWithModel(undefined, { tools: { count: new Counter() } })
    chat.mock.will({ calls: [['count', {}]] })
    await chat.say('count')
    const [action] = await chat.actions('awaiting_approval')
    expect(action?.participantDescription).toBe('count on from 0')
    await chat.runtime.approve(SESSION, action?.id ?? '')
    expect(await chat.actions('done')).toMatchObject([{ output: 1 }])
  })
})

describe('a built-in tool', () => {
  async function served(config: object) {
    const mock = await mockModel()
    const dir = tempDir()
    const agent = await chooseAgent({}, parseConfig({ ...mock.config, workdir: '.', ...config }, dir), {})
    return { ...(await chatWith(agent)), mock, dir }
  }

  it('is opened by name, and participants then read neither its command nor its path', async () => {
    const chat = await served({
      tools: { participants: ['shell', 'read_file'] },
      mcpServers: { shop: { ...SHOP, gate: 'none', participants: ['order.place'] } },
    })
    writeFileSync(join(chat.dir, 'PATH1.txt'), 'hours')
    chat.mock.will({
      calls: [
        ['read_file', { path: 'PATH1.txt' }],
        ['shop_order_place', { item: 'ITEM1' }],
        ['shell', { command: 'echo COMMAND1' }],
      ],
    })
    await chat.sayAs(CUSTOMER, 'go')
    await chat.actions('done', 'done', 'awaiting_approval')
    expect(chat.mock.offered()).toEqual(['shop_order_place', 'shell', 'read_file', ...OWN_BESIDE_ACTIONS])
    const theirs = await chat.customersView()
    expect(theirs).toMatch(/read a file.*take a step on your request.*run a command/)
    expect(theirs).not.toMatch(/PATH1|ITEM1|COMMAND1/)
  })

  it.each([
    ["in an operator's turn", shellTool(), undefined],
    ['in a copy that was opened by hand', { ...shellTool(), participants: true }, CUSTOMER],
  ])('shows a participant no command %s', async (_, shell, person) => {
    const chat = await chatWithModel(undefined, { tools: { shell } })
    await chat.sayAs(CUSTOMER, 'hello')
    chat.mock.will({ calls: [['shell', { command: 'echo COMMAND1' }]] })
    await (person ? chat.sayAs(person, 'go') : chat.say('go'))
    expect(await chat.actions('awaiting_approval')).toMatchObject([{ description: 'run echo COMMAND1' }])
    expect(await chat.customersView()).not.toContain('COMMAND1')
  })

  it('is refused under a name that is no tool', async () => {
    expect(() => fileTools({ participants: ['read' as never] })).toThrow('participants.read: expected one of read_file')
    expect(() => fileTools({ participants: true as never })).toThrow("participants: expected a list of tools' names.")
    await expect(served({ tools: { enabled: ['read_file'], participants: ['shell'] } })).rejects.toThrow(
      'tools.participants.shell: expected one of read_file.',
    )
    await expect(served({ mcpServers: { shop: { ...SHOP, participants: ['ordr'] } } })).rejects.toThrow(
      'mcpServers.shop.participants.ordr: expected one of order.place',
    )
  })
})

describe('an AI SDK agent', () => {
  it('gives participants only the tools that it names', async () => {
    const mock = await mockModel()
    const ran: string[] = []
    const inputSchema = z.object({ city: z.string() })
    const tools = {
      weather: tool({ inputSchema, execute: () => ran.push('weather') }),
      staff: tool({ inputSchema, execute: () => ran.push('staff') }),
    }
    const agent = fromAiSdk({
      model: mock.model,
      tools,
      gates: { weather: 'none', staff: 'none' },
      participants: ['weather'],
      describeForParticipants: { weather: ({ city }) => `look at the sky over ${city}` },
    })
    const chat = await chatWith(agent)
    mock.will({ calls: ['weather', 'staff'].map((name) => [name, { city: 'Oslo' }]) })
    await chat.sayAs(CUSTOMER, 'go')
    expect([mock.offered(), ran]).toEqual([['weather', ...OWN_BESIDE_ACTIONS], ['weather']])
    expect(await chat.customersView()).toContain('look at the sky over Oslo')
    expect(() => fromAiSdk({ model: mock.model, tools, participants: ['wether' as never] })).toThrow(
      'participants.wether: expected one of weather, staff.',
    )
  })

  it("keeps from a participant's turn the tools that a provider would run", async () => {
    const mock = await mockModel('anthropic')
    const anthropic = { mcpServers: [{ type: 'url', name: 'crm', url: `${mock.url}/mcp` }], metadata: { userId: 'u1' } }
    const chat = await chatWith(fromAiSdk({ model: mock.model, providerOptions: { anthropic } }))
    await chat.say('hello')
    await chat.sayAs(CUSTOMER, 'hello')
    const sent = mock.requests.map(({ body }) => [body.mcp_servers?.length, body.metadata.user_id])
    expect(sent).toEqual([
      [1, 'u1'],
      [undefined, 'u1'],
    ])
  })
})

it.each(['request_take_over', 'withdraw_call'])('a tool cannot be named %s', async (name) => {
  const { model } = await mockModel()
  expect(() => modelAgent({ model, tools: { [name]: noteTool().tools.note } })).toThrow(`has its own ${name}`)
})
