import type { Usage } from '../core/vocabulary.ts'

export function sumOf(a: Usage | undefined, b: Usage): Usage {
  if (!a) return b
  const sum: Usage = { inputTokens: a.inputTokens + b.inputTokens, outputTokens: a.outputTokens + b.outputTokens }
  const cachedTokens = (a.cachedTokens ?? 0) + (b.cachedTokens ?? 0)
  const currency = (a.cost ?? b.cost)?.currency
  if (cachedTokens > 0) sum.cachedTokens = cachedTokens
  if (currency)
    sum.cost = { currency, amount: (a.cost?.amount ?? 0) + (b.cost?.currency === currency ? b.cost.amount : 0) }
  return sum
}
