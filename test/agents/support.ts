import { expect } from 'vitest'
import { z } from 'zod'
import { type ModelAgentOptions, modelAgent } from '../../src/agents/model/index.ts'
import type { PersonInput } from '../../src/core/vocabulary.ts'
import type { Agent, Config, Runtime, RuntimeOptions, Tool } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { testRuntime } from '../support/runtime.ts'
import { mockModel, type Traits } from './mock-model.ts'

export const SESSION = 's'
export const CUSTOMER = { name: 'ann', role: 'participant' } as const
export const STAFF = { name: 'sam', role: 'operator' } as const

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
    return (await runtime.view(SESSION, { turns: 1 })).turns.at(-1)?.text ?? ''
  }

  /** Waits until no summary is being written. */
  const summarized = () =>
    expect.poll(async () => (await hostOf(runtime).state(SESSION))?.summary.request, { interval: 2 }).toBeNull()

  return {
    summarized,
    runtime,
    clock,
    store,
    view,
    send,
    reply,
    states,
    say: (text: string) => send(text).then(reply),
    async sayAs(person: PersonInput, text: string) {
      await runtime.send(SESSION, { text, now: true }, person)
      // A session counts as resting while an approval waits, also during a step.
      await expect.poll(async () => (await view()).turns.at(-1)?.steps.at(-1)?.state, { interval: 2 }).not.toBe('live')
      return reply()
    },
    /** All that the customer can get of the session, as JSON. */
    customersView: async () => JSON.stringify(await runtime.view(SESSION, {}, CUSTOMER)),
    /** Waits until the actions are in these states, and gives them. */
    async actions(...expected: string[]) {
      await expect.poll(states).toEqual(expected)
      return (await view()).actions
    },
  }
}

/** A tool that notes the text that it was called with. */
export function noteTool(traits: Partial<Tool> = {}) {
  const noted: string[] = []
  const run = ({ text }: { text: string }) => `noted ${noted.push(text)}`
  const note = { description: 'Takes a note.', input: z.object({ text: z.string() }), gate: 'none', run, ...traits }
  return { noted, tools: { note: note as Tool } }
}

/** A chat with the model agent, on the mock model. */
export async function chatWithModel(
  provider?: Parameters<typeof mockModel>[0],
  options: Partial<ModelAgentOptions> = {},
  traits: Traits = {},
  config: Config = {},
) {
  const mock = await mockModel(provider, traits)
  const agent = modelAgent({ model: mock.model, ...options })
  const chat = await chatWith(agent, config)
  /** Waits until the live turn's text matches. Streamed text is logged on a timer. */
  const shown = (text: RegExp) =>
    expect
      .poll(() => chat.clock.advance('300ms').then(async () => (await chat.view()).turns.at(-1)?.text))
      .toMatch(text)
  return { ...chat, mock, shown }
}
