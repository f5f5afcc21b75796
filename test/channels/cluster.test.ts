import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { scriptedAgent } from '../../src/testing/index.ts'
import { startPostgres } from '../support/postgres.ts'
import { programs } from '../support/programs.ts'
import { testServer } from '../support/server.ts'
import { chatConfig, clickEvent, messageEvent, shown, webhookRequest, write } from './chat-support.ts'
import { GoogleMock } from './google-mock.ts'

describe.skipIf(!programs.initdb)('two servers on PostgreSQL', () => {
  let postgres = null
  beforeAll(async () => {
    postgres = await startPostgres()
  })
  afterAll(() => postgres.stop())

  test('either takes a webhook, one sends, and the other carries on when that one closes', async () => {
    const google = await GoogleMock.start(Date.now)
    const database = await postgres.newDatabase()
    const agent = scriptedAgent([(step) => step.ask({ text: 'Ship it?', options: ['Yes', 'No'] }), 'Shipped.'])
    const config = { googleChat: chatConfig(google), receipts: 'off', batch: { window: '0s', adaptive: false } }
    const first = await testServer({ agent, config, store: postgresStore(database) })
    const second = await testServer({ agent, config, store: postgresStore(database) })
    const deliver = async ({ url }, event) =>
      (await fetch(webhookRequest(event, undefined, `${url}/v1/channels/google-chat`))).status

    const message = messageEvent(write(google, 'go'))
    expect([await deliver(second, message), await deliver(first, message)]).toEqual([200, 200])
    await expect.poll(() => google.posts.length).toBe(1)
    await first.close()
    expect(await deliver(second, clickEvent(google.posts[0], 'A)'))).toBe(200)
    await expect.poll(() => google.posts.map(shown)).toEqual([expect.stringContaining('Answered by Ann'), 'Shipped.'])
  })
})
