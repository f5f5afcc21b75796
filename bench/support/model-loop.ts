// The model agent, or the bare AI SDK loop that it is held against, in a process of its own.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible'
import { isStepCount, type ModelMessage, streamText } from 'ai'
import { z } from 'zod'
import { modelAgent } from '../../src/agents/model/index.ts'
import { createRuntime } from '../../src/index.ts'
import { REPLY, scratchDir } from './measure.ts'
import { checkDone, storeAt, takeTurn } from './turnwise.ts'

/** The answer is the milliseconds of CPU that these turns took. */
export interface Order {
  session: string
  text: string
  turns: number
  /** The bare loop keeps about this many earlier turns, on average. */
  keptTurns?: number
}

const [kind, baseURL = ''] = process.argv.slice(2)
const model = createOpenAICompatible({ name: 'bench', baseURL, includeUsage: true })('bench')
const description = 'Reads a page of the report.'
const input = z.object({ page: z.number() })
const read = ({ page }: { page: number }): string =>
  `Page ${page} has a line like this one.\n`.repeat(700).slice(0, 20_000)

async function withTurnwise(): Promise<(order: Order) => Promise<number>> {
  const agent = modelAgent({ model, tools: { read: { description, input, gate: 'none', run: read } } })
  const runtime = await createRuntime({ agent, store: storeAt({ dir: scratchDir() }) })
  return async ({ session, text, turns }) => {
    const cpuMs = await cpuOf(turns, () => takeTurn(runtime, session, text))
    await checkDone(runtime, session)
    return cpuMs
  }
}

function bare(): (order: Order) => Promise<number> {
  const earlier: ModelMessage[][] = []
  const tools = { read: { description, inputSchema: input, execute: read } }
  return ({ text, turns, keptTurns = 0 }) =>
    cpuOf(turns, async (turn) => {
      const kept = Math.floor(keptTurns * (turn + 1)) - Math.floor(keptTurns * turn)
      const asked: ModelMessage = { role: 'user', content: text }
      const messages = [...earlier.slice(Math.max(0, earlier.length - kept)).flat(), asked]
      const result = streamText({ model, tools, messages, stopWhen: isStepCount(5) })
      let reply = ''
      for await (const piece of result.textStream) reply += piece
      if (reply !== REPLY) throw new Error('The bare loop did not finish its turn.')
      earlier.push([asked, ...(await result.responseMessages)])
      if (earlier.length > 50) earlier.shift()
    })
}

async function cpuOf(turns: number, take: (turn: number) => Promise<void>): Promise<number> {
  const started = process.cpuUsage()
  for (let turn = 0; turn < turns; turn++) await take(turn)
  const { user, system } = process.cpuUsage(started)
  return (user + system) / 1000
}

const play = kind === 'turnwise' ? await withTurnwise() : bare()
process.on('message', async (order: Order) => process.send?.(await play(order)))
process.on('disconnect', () => process.exit(0))
process.send?.('ready')
