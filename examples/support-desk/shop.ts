import { serveStatic } from '@hono/node-server/serve-static'
import { Hono } from 'hono'
import type { Runtime } from 'turnwise'
import { createServer, findConsole } from 'turnwise/server'
import { ordersOf } from './records.ts'
import { createSignIn } from './sign-in.ts'

export interface ShopOptions {
  runtime: Runtime
  password: string
  /** The folder with the built page. */
  pageDir: string
}

export function createShop({ runtime, password, pageDir }: ShopOptions): Hono {
  const { routes, userOf } = createSignIn(password)
  const shop = new Hono().route('/', routes)
  shop.get('/account', (c) => {
    const user = userOf(c.req.raw)
    return c.json(user ? { ...user, orders: ordersOf(user.id) } : null)
  })

  // A customer may enter only the conversations that they opened, and staff all of them.
  const support = createServer({
    runtime,
    basePath: '/support',
    consoleDir: findConsole(),
    authenticate(request) {
      const user = userOf(request)
      return user && { id: user.id, name: user.name, role: user.isStaff ? 'operator' : 'participant' }
    },
  })
  shop.get('/support', (c) => c.redirect('/support/'))
  shop.get('/support/', (c, next) => (userOf(c.req.raw)?.isStaff ? next() : c.redirect('/')))
  shop.all('/support/*', (c) => support.fetch(c.req.raw))

  return shop.get('/*', serveStatic({ root: pageDir }))
}
