import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { serve } from '@hono/node-server'
import { createRuntime } from 'turnwise'
import { sqliteStore } from 'turnwise/sqlite'
import agent from './agent.ts'
import { buildPage } from './build-page.ts'
import { users } from './records.ts'
import { createShop } from './shop.ts'
import { linkStaff, slackFrom } from './slack.ts'

const pageDir = join(import.meta.dirname, 'dist')
await buildPage(pageDir)

const runtime = await createRuntime({
  agent,
  store: sqliteStore('.turnwise/support-desk.db'),
  config: { batch: { window: '1s' }, ...slackFrom(process.env) },
})
await linkStaff(runtime, process.env)
const password = randomBytes(9).toString('base64url')
const { fetch } = createShop({ runtime, password, pageDir })

serve({ fetch, hostname: '127.0.0.1', port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  const names = users.map(({ id, isStaff }) => (isStaff ? `${id} (staff)` : id)).join(', ')
  console.log(`The shop is at http://127.0.0.1:${port}\nSign in as ${names}, with the password ${password}`)
})
