import { onTestFinished } from 'vitest'
import type { Person } from '../../src/core/vocabulary.ts'
import { createRuntime, type RuntimeOptions } from '../../src/index.ts'
import type { Consult } from '../../src/runtime/agent/agent.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'

export const MONDAY = '2030-01-07T09:00:00Z'
export const DRAFT = 'The draft is due on Friday.'

export const SCORES = { recency: 1, frequency: 0.4, promise: 1, emotion: 0.2, action: 0.8, redundancy: 0 }

export const finding = (fields: object = {}) => ({
  topic: 'The draft',
  quote: DRAFT,
  scores: SCORES,
  sticker: 'deadlines',
  text: 'Your draft is due on Friday. An outline today would help.',
  ...fields,
})

/** A model that names these at every call, whatever it is told, until `answer` is changed. */
export function modelNaming(...open: object[]) {
  const model = {
    answer: JSON.stringify({ open }) as string | Promise<string>,
    questions: [] as Parameters<Consult>[0][],
    async consult(question: Parameters<Consult>[0]) {
      model.questions.push(question)
      const answer = await model.answer
      question.onUsage?.({ inputTokens: 100, outputTokens: 10, cost: { amount: 0.5, currency: 'USD' } })
      return answer
    },
  }
  return model
}

type Config = NonNullable<RuntimeOptions['config']>
type Options = Partial<RuntimeOptions> & { addenda?: Config['addenda']; consult?: Consult }

/** A session with an agent that answers whatever it is told to, on SQLite and the virtual clock. */
export async function talk({ addenda, consult, config, ...options }: Options = {}) {
  const path = `${tempDir()}/chat.db`
  const clock = virtualClock(MONDAY)
  let answer = ''
  const start = () =>
    createRuntime({
      agent: { name: 'echo', consult, step: (step) => step.write(answer) },
      store: sqliteStore(path),
      config: { timeZone: 'UTC', ...config, addenda: { enabled: true, ...addenda } },
      clock,
      ...options,
    })
  const chat = {
    clock,
    runtime: await start(),
    /** Sends a message, and gives the latest turn once the session is at rest. */
    async say(text: string, reply = 'Here you are.', by?: Person) {
      answer = reply
      await chat.runtime.send('s', { text, now: true }, by)
      await chat.runtime.settled('s')
      return (await chat.runtime.view('s', { turns: 1 })).turns[0]
    },
    /** Talks of nothing for some turns, and gives the addenda that came. */
    async chatter(turns: number, gap = '1m') {
      const shown = []
      for (let index = 0; index < turns; index++) {
        await clock.advance(gap)
        const turn = await chat.say('What is the capital of Peru?')
        shown.push(...turn.addenda.map((addendum) => ({ ...addendum, turn: turn.number })))
      }
      return shown
    },
    async restart() {
      await chat.runtime.close()
      chat.runtime = await start()
    },
    problems: () => chat.runtime.problems().map(({ message }) => message),
  }
  onTestFinished(() => chat.runtime.close())
  return chat
}

export const ics = (...events: string[]) =>
  [
    'BEGIN:VCALENDAR',
    ...events.flatMap((event) => ['BEGIN:VEVENT', ...event.split('|'), 'END:VEVENT']),
    'END:VCALENDAR',
  ].join('\r\n')
