import { defineAgent } from '../../src/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { TOKEN, testServer } from '../support/server.ts'

/** A server on the virtual clock, whose agent echoes, proposes on "deploy", streams on "stream" and fails on "fail". */
export async function serverFor(options: Omit<Parameters<typeof testServer>[0], 'agent'> = {}) {
  const clock = virtualClock()
  const effects: unknown[] = []
  const agent = defineAgent({
    name: 'echo',
    tools: { deploy: { gate: 'approve', describe: () => 'deploy', run: (args) => void effects.push(args) } },
    async step(step) {
      if (step.text === 'deploy') return step.propose('deploy', { key: 'secret-key' })
      if (step.text === 'fail') throw new Error('secret-cause')
      for (let piece = 0; step.text === 'stream' && piece < 5; piece++) {
        step.write(`w${piece} `)
        await clock.sleep('150ms', step.signal)
      }
      step.write(`echo:${step.text}`)
    },
  })
  const server = await testServer({ agent, clock, ...options })
  async function say(text: string, token?: string) {
    const response = await server.request('POST', '/sessions/s/messages', { text, now: true }, token)
    await clock.settle()
    return response
  }
  return { ...server, clock, effects, say }
}

/** Opens an event stream, and gathers its frames as they come. */
export async function openStream(url: string, headers: Record<string, string> = {}) {
  const ending = new AbortController()
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${TOKEN}`, accept: 'text/event-stream', ...headers },
    signal: ending.signal,
  })
  let text = ''
  const sink = new WritableStream({
    write(chunk) {
      text += chunk
    },
  })
  const ended = response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .catch(() => {})
  return {
    status: response.status,
    ended,
    text: () => text,
    data: () => [...text.matchAll(/^data: (.*)\n\n/gm)].map(([, json = '']) => JSON.parse(json)),
    close: () => ending.abort(),
  }
}
