import { onTestFinished } from 'vitest'
import { orders } from '../../examples/support-desk/records.ts'

/** The example keeps its orders in a module, which a worker loads once for all its files. */
export function restoreOrdersAfterTest(): void {
  const before = structuredClone(orders)
  onTestFinished(() => void orders.splice(0, orders.length, ...before))
}
