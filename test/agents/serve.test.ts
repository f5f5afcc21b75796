import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { BIN, cleanEnv, spawnServer, TOKEN } from '../support/server.ts'
import { mockModel } from './mock-model.ts'
import { ended, pidIn, STUBBORN } from './processes.ts'

describe('turnwise serve', () => {
  it('runs an edited copy of the sample runbook, and no command outlives a kill -9', async () => {
    const dir = tempDir()
    const sample = execFileSync(process.execPath, [BIN, 'runbook'], { env: cleanEnv(), encoding: 'utf8' })
    writeFileSync(join(dir, 'mine.yaml'), `${sample}  - name: mine\n    gate: none\n    command: ${STUBBORN} & wait\n`)
    const server = await spawnServer({ dir, args: ['--runbook', 'mine.yaml'] })
    await server.request('POST', '/sessions/s/messages', { text: 'mine', now: true })
    const pid = await pidIn(dir)
    await server.kill('SIGKILL')
    await ended(pid)
  })

  it('runs the model agent from the environment, keeps its secrets, and aborts only on a stop', async () => {
    const mock = await mockModel()
    mock.will(
      {
        calls: [
          ['shell', { command: 'env' }],
          ['read_file', { path: '.turnwise/server.json' }],
          ['write_file', { path: 'questions/response-1.md', content: 'A' }],
        ],
      },
      { text: 'Hello there, friend.', holdAt: /frien/ },
    )
    const env = { ANTHROPIC_API_KEY: 'key-of-ours', ANTHROPIC_BASE_URL: mock.url, COLOUR: 'green' }
    const server = await spawnServer({ env, config: { mode: 'auto', questions: { dir: 'questions' } } })
    const tab = new AbortController()
    await server.request('POST', '/sessions/s/messages', { text: 'go', now: true })
    const headers = { authorization: `Bearer ${TOKEN}`, accept: 'text/event-stream' }
    await fetch(`${server.url}/v1/sessions/s/events?deltas=true`, { headers, signal: tab.signal })

    const second = await mock.request(2)
    expect(second.headers['x-api-key']).toBe('key-of-ours')
    expect(second.text).toMatch(/COLOUR=green.*off limits.*off limits/)
    expect(second.text + server.output()).not.toContain('key-of-ours')
    expect(second.text).not.toContain(TOKEN)

    tab.abort()
    await expect.poll(async () => (await server.request('GET', '/sessions/s')).body.turns[0].text).toBe('Hello there,')
    expect(second.wasAborted).toBe(false)
    await server.request('POST', '/sessions/s/stop')
    await expect.poll(() => second.wasAborted).toBe(true)
  })

  it("keeps the model's file tools from a database and a config that are in the working folder", async () => {
    const mock = await mockModel()
    const dir = tempDir()
    writeFileSync(join(dir, 'mine.json'), JSON.stringify({ ...mock.config, mode: 'auto' }))
    mock.will({ calls: ['chat.db', 'chat.db-wal', 'mine.json'].map((path) => ['read_file', { path }]) })
    const server = await spawnServer({ dir, args: ['--store', 'chat.db', '--config', 'mine.json'] })
    await server.request('POST', '/sessions/s/messages', { text: 'go', now: true })
    expect((await mock.request(2)).text.match(/is off limits/g)).toHaveLength(3)
  })

  it('has addenda on, so a reply that ends with a question gets one closing sentence', async () => {
    const mock = await mockModel()
    mock.will({ text: 'Staging or production?' }, { text: 'Staging it is.' })
    const server = await spawnServer({ config: { ...mock.config, addenda: { closing: 'No hurry.' } } })
    const turns = async () => (await server.request('GET', '/sessions/s')).body.turns
    for (const [index, text] of ['deploy', 'staging'].entries()) {
      await server.request('POST', '/sessions/s/messages', { text, now: true })
      await expect.poll(async () => (await turns())[index]?.state).toBe('done')
    }
    expect(await turns()).toMatchObject([{ text: 'Staging or production?\n\nNo hurry.' }, { text: 'Staging it is.' }])
    expect(mock.requests[0]?.text).toContain('never ends with one')
  })
})
