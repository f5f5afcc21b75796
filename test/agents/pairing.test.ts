import { describe, expect, it } from 'vitest'
import { modelAgent } from '../../src/agents/model/index.ts'
import { callIdOf } from '../../src/agents/model/prompt/prompt.ts'
import type { Append } from '../../src/stores/store.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { mockModel } from './mock-model.ts'
import { chatWith, noteTool, SESSION } from './support.ts'

type Chat = Awaited<ReturnType<typeof chatWith>>

/** Moves the clock through any undo window until the session rests. */
async function rest(chat: Chat) {
  const status = () => chat.clock.advance('7s').then(async () => (await chat.view()).status)
  await expect.poll(status, { interval: 2 }).not.toBe('working')
}

describe.each(['anthropic', 'openai-compatible'] as const)('three calls in a step, on %s', (provider) => {
  async function setUp() {
    const mock = await mockModel(provider)
    const agent = modelAgent({ model: mock.model, ...noteTool({ gate: 'undo' }) })

    /** Runs the turn, and gives its commits. `onCommit` is called after each. */
    async function runTurn(onCommit: (count: number, chat: Chat) => Promise<unknown> | undefined) {
      mock.will({ text: 'Three notes.', calls: ['a', 'b', 'c'].map((text) => ['note', { text }]) })
      const store = memoryStore()
      const commits: Append[] = []
      const interruptions: unknown[] = []
      const append = store.append.bind(store)
      store.append = async (appends) => {
        const outcomes = await append(appends)
        commits.push(...appends)
        interruptions.push(onCommit(commits.length, chat))
        return outcomes
      }
      const chat = await chatWith(agent, {}, { store })
      await chat.send('go')
      await rest(chat)
      await Promise.all(interruptions)
      return { chat, commits: [...commits] }
    }

    /** The mock refuses a request in which a call lacks its one adjacent result. */
    async function expectAccepted(chat: Chat) {
      await rest(chat)
      mock.forget()
      await chat.send('and now?')
      await rest(chat)
      const { turns, actions } = await chat.view()
      expect(turns.at(-1)).toMatchObject({ state: 'done' })
      for (const { id } of actions) expect(mock.last().split(`"${callIdOf(id)}"`)).toHaveLength(3)
      await chat.runtime.close()
      return actions.map(({ state }) => state)
    }

    const { commits } = await runTurn(() => undefined)
    return { agent, runTurn, expectAccepted, commits }
  }

  it.each([
    ['a stop', 'cancelled', (chat: Chat) => chat.runtime.stop(SESSION)],
    ['a correction', 'superseded', (chat: Chat) => chat.send('no, other notes', { whileBusy: 'restart' })],
  ])('leave a history that is accepted after %s at any commit', async (_, telltale, interrupt) => {
    const { runTurn, expectAccepted, commits } = await setUp()
    const seen: string[] = []
    for (let at = 1; at <= commits.length; at++) {
      const { chat } = await runTurn((count, live) => (count === at ? interrupt(live) : undefined))
      seen.push(...(await expectAccepted(chat)))
    }
    expect(seen).toEqual(expect.arrayContaining([telltale, 'done']))
  })

  it('leave a history that is accepted after a crash at any commit', async () => {
    const { agent, expectAccepted, commits } = await setUp()
    const seen: string[] = []
    for (let at = 1; at <= commits.length; at++) {
      const store = memoryStore()
      for (const commit of commits.slice(0, at)) await store.append([commit])
      seen.push(...(await expectAccepted(await chatWith(agent, {}, { store }))))
    }
    expect(seen).toEqual(expect.arrayContaining(['interrupted', 'cancelled', 'done']))
  })
})
