import { expect, test } from 'vitest'
import { testRuntime } from '../../test/support/runtime.ts'
import agent from './agent.ts'
import { createShop } from './shop.ts'

const OPERATOR = 'operator-token-0123456789'

async function visit() {
  const { runtime, clock } = await testRuntime({ agent })
  const shop = createShop(runtime, OPERATOR)
  const { id, token } = await (await shop.request('/chats', { method: 'POST' })).json()
  const post = (path: string, body: object, as = token) =>
    shop.request(`/support/v1/sessions/${id}/${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${as}` },
      body: JSON.stringify(body),
    })
  return { clock, post, view: () => runtime.view(id), orders: async () => (await shop.request('/orders')).json() }
}

test('two messages are one wish, which runs after its undo window', async () => {
  const { clock, post, view, orders } = await visit()
  await post('messages', { text: 'please cancel' })
  await post('messages', { text: 'order 1001' })
  await clock.advance('10s')
  expect(await orders()).toMatchObject({ 1001: 'being packed' })
  await clock.advance('7s')

  expect(await orders()).toMatchObject({ 1001: 'cancelled' })
  expect((await view()).turns).toMatchObject([{ text: 'That is done.' }])
})

test('only the operator can approve a refund', async () => {
  const { clock, post, view, orders } = await visit()
  await post('messages', { text: 'refund 1002', now: true })
  await clock.settle()
  const approve = `actions/${(await view()).actions[0]?.id}/approve`
  expect((await post(approve, {})).status).toBe(403)
  await post(approve, {}, OPERATOR)
  await clock.settle()

  expect(await orders()).toMatchObject({ 1002: 'refunded' })
})
