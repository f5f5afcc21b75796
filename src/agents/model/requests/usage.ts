import type { LanguageModelUsage } from 'ai'
import type { Prices } from '../../../config/agents.ts'
import type { Usage } from '../../../core/vocabulary.ts'

const TOKENS_PER_PRICE = 1_000_000

/** Gives a function that adds up the requests of one step or summary, and reports the total after each. */
export function usageMeter(
  prices: Prices | undefined,
  report: (total: Usage) => void,
): (usage: LanguageModelUsage) => void {
  const total = { input: 0, output: 0, cached: 0, written: 0 }
  return ({ inputTokens = 0, outputTokens = 0, inputTokenDetails }) => {
    total.input += inputTokens
    total.output += outputTokens
    total.cached += inputTokenDetails.cacheReadTokens ?? 0
    total.written += inputTokenDetails.cacheWriteTokens ?? 0
    const usage: Usage = { inputTokens: total.input, outputTokens: total.output }
    if (total.cached > 0) usage.cachedTokens = total.cached
    if (prices) {
      const { input, output, cachedInput = input, cacheWrite = input, currency = 'USD' } = prices
      const fresh = Math.max(0, total.input - total.cached - total.written)
      const sum = fresh * input + total.cached * cachedInput + total.written * cacheWrite + total.output * output
      usage.cost = { amount: sum / TOKENS_PER_PRICE, currency }
    }
    report(usage)
  }
}
