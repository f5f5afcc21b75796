import { LLMock } from '@copilotkit/aimock'
import { onTestFinished } from 'vitest'

export const call = (name: string, args: object) => ({ toolCalls: [{ name, arguments: JSON.stringify(args) }] })
export const say = (content: string) => ({ content })

/** What the model does, one answer after the other, once its latest prompt has such words. */
export type Script = [RegExp, object[]][]

/** A model on loopback. `requests` has all that an agent's steps sent it, one text for each request. */
export async function scriptedModel(script: Script) {
  const model = new LLMock({ port: 0 })
  const requests: string[] = []
  // Titles, addenda and second opinions are asked for without tools.
  model.on({ predicate: ({ tools }) => !tools?.length }, say('{"open": []}'))
  model.on({ predicate: () => true }, ({ messages }) => {
    const texts = messages.map(({ content }) =>
      Array.isArray(content) ? content.map(({ text }) => text).join('') : (content ?? ''),
    )
    requests.push(texts.slice(1).join('\n'))
    const answersTo = (text: string) => script.find(([words]) => words.test(text.trim()))?.[1]
    const latest = messages.findLastIndex(({ role }, index) => role === 'user' && answersTo(texts[index]))
    const done = messages.slice(latest).filter(({ role }) => role === 'assistant').length
    return answersTo(texts[latest] ?? '')?.[done] ?? say('Noted.')
  })
  await model.start()
  onTestFinished(() => model.stop())
  return { url: model.url, requests }
}
