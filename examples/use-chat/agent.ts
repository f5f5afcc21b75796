import { defineAgent } from 'turnwise'
import { z } from 'zod'

export const orders = new Map([
  [1001, 'being packed'],
  [1002, 'delivered'],
])

const input = z.object({ order: z.int().refine((order) => orders.has(order), 'no such order') })

/** Plain rules stand in for a model, so that it runs without a key. */
export default defineAgent({
  name: 'support',
  tools: {
    // The customer gets a few seconds to change their mind.
    cancel: {
      input,
      gate: 'undo',
      describe: ({ order }) => `cancel order ${order}`,
      run: ({ order }) => void orders.set(order, 'cancelled'),
    },
    // Money moves only when an operator says so.
    refund: {
      input,
      gate: 'approve',
      describe: ({ order }) => `refund order ${order}`,
      run: ({ order }) => void orders.set(order, 'refunded'),
    },
  },
  step(step) {
    if (step.input.length === 0) {
      const isDone = step.results.every(({ state }) => state === 'done')
      return step.write(isDone ? 'That is done.' : 'I could not do that.')
    }
    const order = Number(step.text.match(/\d+/g)?.at(-1))
    const wish = /cancel|refund/i.exec(step.text)?.[0].toLowerCase()
    if (!orders.has(order)) step.write('Tell me the number of your order, and whether to cancel or refund it.')
    else if (wish) step.propose(wish, { order }, { reason: 'The customer asked for it.' })
    else step.write(`Order ${order} is ${orders.get(order)}.`)
  },
})
