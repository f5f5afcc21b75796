import type { Tool, ToolContext } from 'turnwise'
import { z } from 'zod'
import { type Order, ordersOf } from './records.ts'

const input = z.object({ order: z.int() })
type Args = z.output<typeof input>

type Whose = Pick<ToolContext, 'person' | 'owner'>

/**
 * An agent can be talked into any number, so an order is checked against who is signed in. A member of staff acts for
 * the customer whose conversation it is.
 */
function ownOrder({ order }: Args, { person, owner }: Whose): Order {
  const customer = person.role === 'operator' ? owner : person
  const found = customer && ordersOf(customer.id).find(({ number }) => number === order)
  if (!found) throw new Error(`Order ${order} is not this customer's.`)
  return found
}

function refundable(args: Args, context: Whose): Order {
  const order = ownOrder(args, context)
  if (order.state === 'refunded') throw new Error(`Order ${order.number} has been refunded already.`)
  return order
}

const findOrder: Tool<Args> = {
  description: "Gives the state of one of the customer's orders.",
  input,
  participants: true,
  gate: 'none',
  describe: ({ order }) => `look up order ${order}`,
  run(args, context) {
    const { number, item, state } = ownOrder(args, context)
    return `Order ${number} (${item}) is ${state}.`
  },
}

const refund: Tool<Args> = {
  description: "Refunds one of the customer's orders, once a member of staff has approved.",
  input,
  participants: true,
  gate: 'approve',
  // It throws before the gate, so staff are never asked about somebody else's order.
  describe(args, context) {
    const { number, euros } = refundable(args, context)
    return `refund order ${number}: €${euros} from the goodwill budget`
  },
  describeForParticipants: ({ order }) => `refund order ${order}`,
  run(args, context) {
    // An approval can take hours, so the order is checked again.
    refundable(args, context).state = 'refunded'
    // A payment service would get `actionId` as its idempotency key.
    return { payment: `payout-${context.actionId}` }
  },
}

export const tools = { find_order: findOrder, refund }
