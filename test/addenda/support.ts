import { onTestFinished } from 'vitest'
import type { Person } from '../../src/core/vocabulary.ts'
import { createRuntime, type RuntimeOptions } from '../../src/index.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'

export const MONDAY = '2030-01-07T09:00:00Z'
export const DRAFT = 'The draft is due on Friday.'

type Options = Partial<RuntimeOptions> & { addenda?: NonNullable<RuntimeOptions['config']>['addenda'] }

/** A session with an agent that answers whatever it is told to, on SQLite and the virtual clock. */
export async function talk({ addenda, ...options }: Options = {}) {
  const path = `${tempDir()}/chat.db`
  const clock = virtualClock(MONDAY)
  let answer = ''
  const start = () =>
    createRuntime({
      agent: { name: 'echo', step: (step) => step.write(answer) },
      store: sqliteStore(path),
      config: { timeZone: 'UTC', addenda: { enabled: true, ...addenda } },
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
