import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { stringify } from 'yaml'
import { z } from 'zod'
import { submit } from '../../src/cli/chat/controls/index.ts'
import { Conversation } from '../../src/cli/chat/conversation.ts'
import { actionRows } from '../../src/cli/chat/display/cards.ts'
import { pendingRows } from '../../src/cli/chat/display/pending.ts'
import { followServer } from '../../src/cli/remote/connect.ts'
import { styleFor } from '../../src/cli/terminal/style.ts'
import { defineAgent } from '../../src/index.ts'
import { tempDir } from '../support/runtime.ts'
import { testServer } from '../support/server.ts'
import { run } from '../terminal/cli.ts'
import { RECOMMENDED } from './support.ts'

/** It proposes each line of a message as a command, and runs none for real. */
const agent = defineAgent({
  name: 'lines',
  tools: {
    shell: {
      input: z.object({ command: z.string() }),
      gate: 'approve',
      confinement: 'confined',
      subject: ({ command }) => ({ command }),
      describe: ({ command }) => `run ${command}`,
      run() {},
    },
  },
  step(step) {
    for (const command of step.text.split('\n').filter(Boolean)) step.propose('shell', { command })
  },
})

async function chat() {
  const server = await testServer({ agent, config: { rules: RECOMMENDED } })
  const followed = followServer({ url: server.url, token: server.token, data: 'unused' })
  const conversation = new Conversation(followed, await followed.client.info(), {})
  await conversation.open('s')
  onTestFinished(() => conversation.close())
  const shown: string[] = []
  const offered: string[] = []
  async function enter(line: string) {
    const send = (text: string) => conversation.send(text, { now: true })
    const show = (text: string) => shown.push(text)
    await submit(line, { conversation, send, show, offer: (text) => offered.push(text), quit() {} })
    await server.runtime.settled('s')
    return server.runtime.view('s')
  }
  return { ...server, conversation, enter, shown, offered }
}

const states = ({ actions }: { actions: { state: string }[] }) => actions.map(({ state }) => state)

test('the terminal says which rule decided, and offers a pattern to edit that can be revoked', async () => {
  const { enter, offered, shown, conversation } = await chat()
  const view = await enter('make lint | tee\ngit push')
  const [{ code }, push] = view.actions
  const page = { style: styleFor(process.stdout), width: 200 }
  expect(actionRows(push, page).join('\n')).toMatch(/Gate: The rule "git push \*" asks.*Sandbox: Confined/s)
  const moment = { ...page, nowMs: 0, reader: conversation.info.person }
  expect(pendingRows({ ...conversation.snapshot, view }, moment).join('\n')).toMatch(
    /allow-like \d+ allows make lint \*, tee \*.*allow-sandbox.*All 2 at once/s,
  )

  expect(states(await enter(`/allow-like ${code}`))[0]).toBe('awaiting_approval')
  expect(offered).toEqual([`/allow-like ${code} make lint *; tee *`])
  await expect(enter(`/allow-like ${code} make *`)).rejects.toThrow('No pattern covers "tee"')
  await enter(`/allow-like ${code} make *; tee`)
  await enter('/gate make install')
  expect(shown.at(-1)).toMatch(/^approve: it needs approval, but an allowance lets it run/)
  await enter('/revoke 1')
  await enter('/gate make install')
  expect(shown.at(-1)).toMatch(/^approve: it needs approval\./)
})

test('the terminal settles several approvals at once, and allows the sandbox', async () => {
  const { enter } = await chat()
  const [a, b, c, d] = (await enter('make a\nmake b\nmake c\nmake d')).actions.map(({ code }) => code)
  await enter(`/reject ${c} ${d} 0404 is the error`)
  expect((await enter(`/approve ${a} ${b}`)).actions).toMatchObject([
    { state: 'done' },
    { state: 'done' },
    { state: 'rejected', reason: '0404 is the error' },
    { state: 'rejected' },
  ])
  const { code } = (await enter('make e\ncargo build')).actions[4]
  expect(states(await enter(`/allow-sandbox ${code}`)).slice(4)).toEqual(['done', 'done'])
})

test('the API refuses a bad allowance, and approves none of several if one is stale', async () => {
  const { enter, request } = await chat()
  const [a, b] = (await enter('make a\nmake b')).actions
  const post = async (path: string, body: object) => (await request('POST', path, body)).status
  for (const allow of ['all', { patterns: [] }, { patterns: [' '] }])
    expect(await post(`/sessions/s/actions/${a.id}/approve`, { allow })).toBe(400)
  expect(await post('/sessions/s/actions/approve', { actions: [] })).toBe(400)
  expect(await post('/sessions/s/actions/approve', { actions: [{ id: a.id }, { id: b.id, announcedSeq: 1 }] })).toBe(
    409,
  )
  expect(await post('/gate', { tool: 'nothing' })).toBe(400)
  expect(await post('/gate', { tool: 'shell', args: { command: 'ls' }, sessionId: 'nowhere' })).toBe(404)
  expect(states((await request('GET', '/sessions/s')).body)).toEqual(['awaiting_approval', 'awaiting_approval'])
})

test("turnwise gate prints the manual's example from the config alone, and asks a server about a session", async () => {
  const dir = tempDir()
  writeFileSync(join(dir, 'turnwise.yaml'), stringify({ rules: RECOMMENDED }))
  const manual = readFileSync(new URL('../../docs/rules.md', import.meta.url), 'utf8')
  const [, command = '', printed] = /\$ turnwise gate "(.*?)"\n(.*?)```/s.exec(manual) ?? []
  expect(await run(['gate', command], { dir })).toMatchObject({ code: 0, stdout: printed })

  const { url, runtime } = await testServer({ agent, config: { rules: RECOMMENDED } })
  await runtime.create({ id: 's', mode: 'auto' })
  const { stdout } = await run(['gate', 'git push', '--session', 's', '--json'], { url })
  expect(JSON.parse(stdout)).toMatchObject({ gate: 'approve', passes: 'auto', confinement: 'confined' })
})
