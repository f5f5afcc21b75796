import { expect, it } from 'vitest'
import { modelAgent } from '../../src/agents/model/index.ts'
import { createClient } from '../../src/client/index.ts'
import type { Person, Step } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { mockModel } from '../agents/mock-model.ts'
import { chatWith } from '../agents/support.ts'
import { testServer } from '../support/server.ts'

const ANN = { id: '1', name: 'Ann', role: 'participant' } as const

async function remembering() {
  const clock = virtualClock()
  async function step({ text, memory, write, wakes, signal }: Step) {
    if (text.startsWith('I ') || wakes.length > 0) memory?.save(text || 'planted')
    if (text.endsWith('…')) await clock.sleep('1m', signal)
    write(memory ? `knows ${memory.facts.map((fact) => fact.text)}` : 'no memory')
  }
  const server = await testServer({ agent: { name: 'recalling', step }, clock, config: { memory: true } })
  async function say(sessionId: string, text: string, by?: Person, author?: string) {
    await server.runtime.send(sessionId, { text, now: true, author }, by)
    await clock.advance('1s')
    return (await server.runtime.view(sessionId)).turns.at(-1)?.text
  }
  await say('first', 'I like tea', ANN)
  return { ...server, clock, say }
}

it('a fact follows its person, and goes with the session that it was learned from', async () => {
  const { say, runtime, store } = await remembering().then((all) => ({ ...all, store: hostOf(all.runtime).store }))
  await say('second', 'I have a dog', { ...ANN, name: 'Annie' })
  expect(await say('third', 'hello', ANN)).toBe('knows I like tea,I have a dog')
  await runtime.delete('first')
  expect(await say('third', 'hello', ANN)).toBe('knows I have a dog')
  expect(JSON.stringify(await store.records())).not.toContain('like tea')
})

it('it comes up for nobody else, and nowhere that others read', async () => {
  const { say, runtime } = await remembering()
  expect(await say('namesake', 'hello', { ...ANN, id: '2' })).toBe('knows ')
  expect(await say('staff', 'hello', { ...ANN, role: 'operator' })).toBe('knows ')
  expect(await say('relayed', 'hello', undefined, '1')).toBe('no memory')
  await runtime.create({ id: 'guest' })
  expect(await say('guest', 'hello', ANN)).toBe('no memory')
  await runtime.createToken('first', { name: 'Bob' })
  expect(await say('first', 'hello', ANN)).toBe('no memory')

  const host = hostOf(runtime)
  const channel = { name: 'chat', thread: '1', streams: true, hearsEveryReply: true }
  await host.receive('group', { text: 'hello', now: true }, ANN, { channel })
  await host.receive('direct', { text: 'hello', now: true }, ANN, { channel: { ...channel, direct: true } })
  expect([await say('group', 'hello', ANN), await say('direct', 'hello', ANN)]).toEqual([
    'no memory',
    'knows I like tea',
  ])
})

it('a step that is stopped keeps nothing, and neither does a turn in which nobody spoke', async () => {
  const { say, runtime, clock } = await remembering()
  await say('first', 'I think…', ANN)
  await runtime.stop('first')
  await say('first', 'hello', ANN)
  await runtime.wake('first', { in: '1s', note: 'build' })
  await clock.advance('2m')
  expect((await runtime.view('first')).turns.at(-1)?.cause).toMatch(/only in a turn in which its person spoke/)
  expect(await runtime.memories(ANN)).toMatchObject([{ text: 'I like tea' }])
})

it('only its person reads, corrects and erases it', async () => {
  const { say, runtime, url, request } = await remembering()
  const clientIn = async (sessionId: string) =>
    createClient({ url, token: (await runtime.createToken(sessionId, { name: 'Ann', personId: '1' })).token })
  const ann = await clientIn('first')
  const [{ id }] = await ann.memories()
  expect((await request('GET', '/memory')).body).toEqual({ memories: [] })
  expect((await request('DELETE', `/memory/${id}`)).status).toBe(404)
  await runtime.create({ id: 'guest' })
  await expect((await clientIn('guest')).memories()).rejects.toMatchObject({ code: 'forbidden' })

  await ann.correctMemory(id, { text: 'I like\ncoffee' })
  expect(await say('second', 'hello', ANN)).toBe('knows I like coffee')
  await ann.eraseMemory(id)
  expect(await say('second', 'hello', ANN)).toBe('knows ')
})

it('the model agent keeps, is told, corrects and forgets facts', async () => {
  const mock = await mockModel()
  const chat = await chatWith(modelAgent({ model: mock.model }), { memory: true })
  mock.will({ calls: [['remember_fact', { text: 'Their dog is [called] Biscuit.' }]] })
  await chat.say('my dog is Biscuit')
  await chat.runtime.send('next', { text: 'hello', now: true })
  await chat.runtime.settled('next')
  const [{ id }] = await chat.runtime.memories()
  expect(mock.last()).toMatch(new RegExp(`What you remember.*${id} \\(2030-01-01\\).*\\\\\\[called] Biscuit`))

  mock.will({ calls: [['remember_fact', { id, text: 'Their dog is Crumb.' }]] })
  await chat.say('no, Crumb')
  expect(await chat.runtime.memories()).toMatchObject([{ id, text: 'Their dog is Crumb.' }])
  mock.will({ calls: [['forget_fact', { id }]] })
  await chat.say('forget that')
  expect(await chat.runtime.memories()).toEqual([])
})
