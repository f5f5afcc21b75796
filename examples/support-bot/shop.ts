import { randomUUID } from 'node:crypto'
import { serve } from '@hono/node-server'
import { Hono } from 'hono'
import { createRuntime, type Runtime } from 'turnwise'
import { createServer } from 'turnwise/server'
import { sqliteStore } from 'turnwise/sqlite'
import agent, { orders } from './agent.ts'

export function createShop(runtime: Runtime, operatorToken: string): Hono {
  const app = new Hono()
  // What the shop had already.
  app.get('/orders', (c) => c.json(Object.fromEntries(orders)))

  const support = createServer({ runtime, token: operatorToken, basePath: '/support' })
  app.all('/support/*', (c) => support.fetch(c.req.raw))
  // Put this behind your own login. The token is good for this one session.
  app.post('/chats', async (c) => {
    const { id } = await runtime.create({ title: 'Support chat' })
    return c.json({ id, token: await support.participantToken(id, { name: 'customer', expiresIn: '1h' }) })
  })
  return app
}

if (import.meta.main) {
  const token = process.env.TURNWISE_TOKEN ?? randomUUID()
  const runtime = await createRuntime({
    agent,
    store: sqliteStore('.turnwise/support.db'),
    config: { batch: { window: '3s' } },
  })
  serve({ fetch: createShop(runtime, token).fetch, hostname: '127.0.0.1', port: 3000 }, ({ port }) => {
    console.log(`The shop is at http://127.0.0.1:${port}, and the operator's token is ${token}`)
  })
}
