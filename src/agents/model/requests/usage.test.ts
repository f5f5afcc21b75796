import { expect, test } from 'vitest'
import { usageMeter } from './usage.ts'

test('each kind of token has its own price, and requests add up', () => {
  const totals: unknown[] = []
  const prices = { input: 3, output: 15, cachedInput: 0.5, cacheWrite: 4, currency: 'EUR' }
  const add = usageMeter(prices, (total) => totals.push(total))
  const used = {
    inputTokens: 4e6,
    outputTokens: 1e6,
    inputTokenDetails: { cacheReadTokens: 2e6, cacheWriteTokens: 1e6 },
  }
  add(used as never)
  add(used as never)
  expect(totals.at(-1)).toEqual({
    inputTokens: 8e6,
    outputTokens: 2e6,
    cachedTokens: 4e6,
    cost: { amount: 2 * (3 + 2 * 0.5 + 4 + 15), currency: 'EUR' },
  })
})
