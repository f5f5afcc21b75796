import { join } from 'node:path'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { describe, expect, it, onTestFinished } from 'vitest'
import { mcpTools } from '../../src/agents/tools/index.ts'
import { chooseAgent } from '../../src/cli/agents.ts'
import { parseConfig } from '../../src/config/index.ts'
import { listen } from '../../src/server/listen.ts'
import { tempDir } from '../support/runtime.ts'
import { mockModel } from './mock-model.ts'
import { ended, pidIn } from './processes.ts'
import { chatWith } from './support.ts'

const SHOP = { command: process.execPath, args: [join(import.meta.dirname, 'mcp-server.ts')] }
const variable = (name: string) => `\${${name}}`

async function withServers(mcpServers: object) {
  const dir = tempDir()
  const mock = await mockModel()
  const env = { SHOP_KEY: 'for-the-shop', OPENAI_API_KEY: 'ours' }
  const chat = await chatWith(await chooseAgent({}, parseConfig({ ...mock.config, mcpServers }, dir), env))
  async function call(tool: string) {
    mock.will({ calls: [[tool, {}]] })
    await chat.say('go')
    return (await chat.view()).actions.at(-1)
  }
  return { ...chat, dir, mock, call }
}

describe('the tools of an MCP server', () => {
  it('are offered to the model, checked, and need approval whatever the server says', async () => {
    const chat = await withServers({ shop: SHOP })
    expect(await chat.call('shop_order_place')).toMatchObject({
      state: 'failed',
      reason: expect.stringMatching(/item/),
    })
    chat.mock.will({ calls: [['shop_order_place', { item: 'tea' }]] })
    await chat.send('order tea')
    const [, action] = await chat.actions('failed', 'awaiting_approval')
    await chat.say(`approve ${action?.code}`)
    expect(chat.mock.last()).toMatch(/ordered tea.*"required":\["item"\]/)

    const pid = await pidIn(chat.dir)
    await chat.runtime.close()
    await ended(pid)
  })

  it('get only the secrets that are named, fail with a reason, and come back after a crash', async () => {
    const { call } = await withServers({ shop: { ...SHOP, gate: 'none', env: { KEY: variable('SHOP_KEY') } } })
    expect(await call('shop_refuse')).toMatchObject({ state: 'failed', reason: 'out of stock' })
    expect(await call('shop_crash')).toMatchObject({ state: 'interrupted' })
    const output = (await call('shop_env'))?.output
    expect(output).toContain('"KEY":"for-the-shop"')
    expect(output).not.toContain('ours')
  })

  it('are reached over HTTP, with headers', async () => {
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: 'clock', version: '1' })
      server.registerTool('now', {}, () => ({ content: [{ type: 'text', text: 'noon' }] }))
      return server
    })
    const listener = await listen('127.0.0.1', 0)
    onTestFinished(() => listener.close())
    listener.handleWith(async (request) =>
      request.headers.get('authorization') === 'Bearer for-the-shop'
        ? handler.fetch(request)
        : new Response('', { status: 403 }),
    )
    const headers = { authorization: `Bearer ${variable('SHOP_KEY')}` }
    const { call } = await withServers({ clock: { url: listener.url, headers, gates: { now: 'none' } } })
    expect(await call('clock_now')).toMatchObject({ state: 'done', output: 'noon' })
  })

  it.each([
    [{ command: './no-such-program' }, /"shop" cannot be used: .*ENOENT/],
    [{ command: 'sh', args: ['-c', 'echo no licence >&2; exit 1'] }, /"shop" cannot be used: .*no licence/],
    [{ ...SHOP, env: { KEY: variable('MISSING') } }, /MISSING is not set/],
    [{ ...SHOP, gates: { ordr: 'none' as const } }, /gates\.ordr: expected one of order\.place/],
    [{}, /shop: expected either a command or a url/],
  ])('are refused at the start for %j', async (shop, sentence) => {
    await expect(mcpTools({ shop }, { workdir: tempDir(), env: { PATH: process.env.PATH } })).rejects.toThrow(sentence)
  })
})
