import { expect } from 'vitest'
import type { Agent, Config, Runtime, RuntimeOptions } from '../../src/index.ts'
import { testRuntime } from '../support/runtime.ts'

export const SESSION = 's'

/** One session with an agent, on the virtual clock. Commands and requests take real time, so tests poll for them. */
export async function chatWith(agent: Agent, config: Config = {}, options: Partial<RuntimeOptions> = {}) {
  const { runtime, clock, store } = await testRuntime({ agent, config, ...options })
  const view = () => runtime.view(SESSION)
  const send = (text: string, more: Partial<Parameters<Runtime['send']>[1]> = {}) =>
    runtime.send(SESSION, { text, now: true, ...more })
  const states = async () => (await view()).actions.map(({ state }) => state)

  /** Waits until the session rests, and gives the last turn's text. */
  async function reply() {
    await runtime.settled(SESSION)
    return (await view()).turns.at(-1)?.text ?? ''
  }

  return {
    runtime,
    clock,
    store,
    view,
    send,
    reply,
    states,
    say: (text: string) => send(text).then(reply),
    /** Waits until the actions are in these states, and gives them. */
    async actions(...expected: string[]) {
      await expect.poll(states).toEqual(expected)
      return (await view()).actions
    },
  }
}
