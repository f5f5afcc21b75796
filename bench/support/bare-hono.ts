// The least that a handler for a message can do: read its JSON and answer.
import { serve } from '@hono/node-server'
import { Hono } from 'hono'

const app = new Hono().post('/v1/sessions/:id/messages', async (c) =>
  c.json({ id: c.req.param('id'), length: (await c.req.json()).text.length }),
)

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) =>
  process.send?.({ url: `http://127.0.0.1:${port}` }),
)
process.on('disconnect', () => process.exit(0))
