import { randomUUID } from 'node:crypto'
import { Hono } from 'hono'
import { deleteCookie, getCookie, setCookie } from 'hono/cookie'
import { csrf } from 'hono/csrf'
import { timingSafeEqual } from 'hono/utils/buffer'
import { parse } from 'hono/utils/cookie'
import { type User, users } from './records.ts'

const COOKIE = 'shop_session'

export interface SignIn {
  routes: Hono
  userOf(request: Request): User | undefined
}

/** The shop's own sign-in, which knows nothing of Turnwise. Its sample accounts share one password. */
export function createSignIn(password: string): SignIn {
  const visits = new Map<string, User>()
  const routes = new Hono()

  routes.post('/sign-in', csrf(), async (c) => {
    const form = await c.req.parseBody()
    const user = users.find(({ id }) => id === String(form.user).trim().toLowerCase())
    if (!(await timingSafeEqual(String(form.password), password)) || !user) return c.redirect('/?refused', 303)
    const visit = randomUUID()
    visits.set(visit, user)
    setCookie(c, COOKIE, visit, { httpOnly: true, sameSite: 'Lax', secure: c.req.url.startsWith('https:') })
    return c.redirect(user.isStaff ? '/support/' : '/', 303)
  })

  routes.post('/sign-out', csrf(), (c) => {
    visits.delete(getCookie(c, COOKIE) ?? '')
    deleteCookie(c, COOKIE)
    return c.redirect('/', 303)
  })

  return { routes, userOf: ({ headers }) => visits.get(parse(headers.get('cookie') ?? '')[COOKIE] ?? '') }
}
