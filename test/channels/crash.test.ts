import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'
import { chatConfig, clickEvent, shown, webhookRequest } from './chat-support.ts'
import { GoogleMock } from './google-mock.ts'

const AGENT = `export default {
  name: 'asker',
  step: (step) => step.text ? step.ask({ text: 'Ship it?', options: ['Yes', 'No'] }) : step.write(step.answers[0].label),
}`

test('a server that is killed as Chat takes its question sends it once, and hears the press by its webhook', async () => {
  const google = await GoogleMock.start(Date.now)
  const dir = tempDir()
  writeFileSync(join(dir, 'agent.mjs'), AGENT)
  const config = { googleChat: chatConfig(google), questions: { activeHours: 'always' }, addenda: { enabled: false } }
  const options = { dir, config, args: ['--agent', 'agent.mjs'] }
  const first = await spawnServer(options)
  google.fault = (call) => (call.endsWith('/messages') && first.child.kill('SIGKILL') ? 'lost' : undefined)
  await first.request('POST', '/sessions/s/messages', { text: 'go', now: true })
  await expect.poll(() => first.child.signalCode).toBe('SIGKILL')

  google.fault = () => undefined
  const second = await spawnServer(options)
  const view = async () => (await second.request('GET', '/sessions/s')).body
  await expect.poll(async () => (await view()).questions[0]?.sent?.channel).toBe('google-chat')
  const press = webhookRequest(clickEvent(google.posts[0], 'B)'), undefined, `${second.url}/v1/channels/google-chat`)
  expect((await fetch(press)).status).toBe(200)
  await expect.poll(async () => (await view()).turns.at(-1).text).toBe('No')
  await expect.poll(() => google.posts.map(shown)).toEqual([expect.stringContaining('Answered by Ann')])
})
