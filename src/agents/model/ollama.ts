import { z } from 'zod'

const loadedModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.int().positive().optional() })),
})

export const isOllama = (baseUrl: string | undefined): baseUrl is string => URL.parse(baseUrl ?? '')?.port === '11434'

/**
 * The context that Ollama has given a model. It drops the start of a longer conversation without a word, so the limit
 * cannot be learned from a refusal. Undefined if it doesn't say; the request that follows will show what is wrong.
 */
export async function ollamaContext(baseUrl: string, model: string, signal: AbortSignal): Promise<number | undefined> {
  try {
    // With no prompt this only loads the model, and only a loaded model has a context.
    const body = JSON.stringify({ model })
    await (await fetch(new URL('/api/generate', baseUrl), { method: 'POST', body, signal })).text()
    const { models } = loadedModels.parse(await (await fetch(new URL('/api/ps', baseUrl), { signal })).json())
    const names = [model, `${model}:latest`].map((name) => name.toLowerCase())
    return models.find(({ name }) => names.includes(name.toLowerCase()))?.context_length
  } catch {
    return undefined
  }
}
