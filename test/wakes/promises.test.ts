import { expect, it } from 'vitest'
import { z } from 'zod'
import { reduceView } from '../../src/client/index.ts'
import type { Step } from '../../src/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { chatWithModel, SESSION } from '../agents/support.ts'
import { testRuntime } from '../support/runtime.ts'

const PAT = { id: '7', name: 'Pat', role: 'participant' } as const

async function sessionWith(act: (step: Step, work: (time: string) => Promise<void>) => unknown) {
  const clock = virtualClock()
  const look = { description: 'Looks.', input: z.object({}), gate: 'none', run: () => 'seen' } as const
  const agent = {
    name: 'woken',
    tools: { look },
    step: (step: Step) => act(step, (time) => clock.sleep(time, step.signal)),
  }
  const { runtime } = await testRuntime({ agent, clock })
  await runtime.create({ id: 's' })
  const remind = (when = {}) => runtime.wake('s', { in: '1m', note: 'pills', reminder: true, ...when })
  const said = async () =>
    (await runtime.view('s')).notices.filter(({ kind }) => kind === 'reminder').map(({ text }) => text)
  return { runtime, clock, remind, said }
}

it('a reminder is said once if the agent has taken it, is silent for half a minute, and then fails', async () => {
  const { clock, remind, said } = await sessionWith((_, work) => work('5m').then(() => Promise.reject(new Error('no'))))
  await remind()
  await clock.advance('89s')
  expect(await said()).toEqual([])
  await clock.advance('1s')
  expect(await said()).toEqual(['Reminder: pills'])
  await clock.advance('1h')
  expect(await said()).toEqual(['Reminder: pills'])
})

it('somebody whose message a tool takes in a woken turn has spoken, and can ask for a reminder', async () => {
  const clock = virtualClock()
  const look = { gate: 'none', run: (_, { takeInput }) => clock.sleep('10s').then(takeInput) } as const
  const step = (step: Step) =>
    void (step.wakes.length > 0 ? step.propose('look') : step.wake({ in: '1h', note: 'pills' }))
  const { runtime } = await testRuntime({ agent: { name: 'woken', tools: { look }, step }, clock })
  await runtime.create({ id: 's' })
  await runtime.wake('s', { in: '1m', note: 'the build' })
  await clock.advance('61s')
  await runtime.send('s', { text: 'remind me of my pills', now: true, whileBusy: 'extend' })
  await clock.advance('1m')
  const { messages, wakes } = await runtime.view('s')
  expect([messages[0]?.actionId, wakes]).toMatchObject([expect.any(String), [{ note: 'pills', reminder: true }]])
})

it('it is said if a later step of its turn fails', async () => {
  const { clock, remind, said } = await sessionWith((step) =>
    step.wakes.length > 0 ? step.propose('look') : Promise.reject(new Error('down')),
  )
  await remind()
  await clock.advance('61s')
  expect(await said()).toEqual(['Reminder: pills'])
})

it('it is said if its turn fails while the next one waits', async () => {
  const { runtime, clock, remind, said } = await sessionWith((step, work) =>
    step.wakes.length > 0 ? work('10s').then(() => Promise.reject(new Error('down'))) : step.write('Hi.'),
  )
  await remind()
  await clock.advance('61s')
  await runtime.send('s', { text: 'hello', now: true, whileBusy: 'queue' })
  await clock.advance('1m')
  expect([await said(), (await runtime.view('s')).turns[1].text]).toEqual([['Reminder: pills'], 'Hi.'])
})

it.each([
  ['', ['Reminder: pills']],
  ['Take your pills.', []],
])('a stop after the agent has written %j leaves %j to the runtime', async (text, expected) => {
  const { runtime, clock, remind, said } = await sessionWith((step, work) => {
    step.write(text)
    return work('1h')
  })
  await remind()
  await clock.advance(text ? '5m' : '61s')
  await runtime.stop('s')
  await clock.advance('1h')
  expect(await said()).toEqual(expected)
})

it.each([
  ['waits for a busy agent', {}, []],
  ['recurs', { every: '1d' }, ['2030-01-02T09:01:00.000Z']],
])('Restart hands on a reminder that %s', async (_, when, next) => {
  const { runtime, clock, remind, said } = await sessionWith((step, work) =>
    step.sessionId === 's' ? work('1h') : step.write(step.wakes[0].note),
  )
  await remind(when)
  await runtime.send('s', { text: 'think', now: true })
  await clock.advance('61s')
  const { id } = await runtime.restart('s')
  await clock.advance('1h')
  const { turns, wakes } = await runtime.view(id)
  expect([await said(), turns.map(({ text }) => text), wakes.map(({ dueAt }) => dueAt)]).toEqual([[], ['pills'], next])
})

it.each([undefined, PAT.id])('a wake for %s goes to an owner who has yet to speak, with their tools', async (id) => {
  const { runtime, clock } = await sessionWith((step) => step.write(`${step.person.name}, ${step.person.role}`))
  await runtime.create({ id: 'new', owner: { id: PAT.id, name: PAT.name } })
  await runtime.wake('new', { in: '1s', note: 'Welcome them.', for: id })
  await clock.advance('2s')
  expect((await runtime.view('new', {}, PAT)).turns).toMatchObject([{ text: 'Pat, participant' }])
})

it('a reminder that becomes another kind of wake leaves the list of whoever follows the session', async () => {
  const { runtime } = await sessionWith(() => {})
  await runtime.send('p', { text: 'hello', now: true }, PAT)
  const { id } = await runtime.wake('p', { in: '1h', note: 'tea' }, PAT)
  const before = await runtime.view('p', {}, PAT)
  await runtime.wake('p', { id, in: '2h', note: 'check', reminder: false })
  expect(reduceView(before, await runtime.log('p', {}, PAT)).wakes).toEqual([])
})

it.each([
  ['PST', '2030-01-02T17:00:00.000Z'],
  ['IST', '2030-01-02T03:30:00.000Z'],
])('a wake works in %s, as in any zone that a person can have', async (timeZone, dueAt) => {
  const { runtime, clock } = await sessionWith(() => {})
  expect(await runtime.wake('s', { at: '2030-01-02T09:00', note: 'a', timeZone })).toMatchObject({ dueAt })
  await runtime.wake('s', { in: '1m', every: '1d', note: 'b', timeZone })
  await clock.advance('2d')
  expect((await runtime.view('s')).turns).toHaveLength(3)
})

it('a zone in brackets is not passed over', async () => {
  const { runtime } = await sessionWith(() => {})
  await expect(runtime.wake('s', { at: '2030-01-02T09:00[Asia/Tokyo]', note: 'a' })).resolves.toMatchObject({
    dueAt: '2030-01-02T00:00:00.000Z',
  })
})

it("the model's word for silence is never shown in place of a reminder", async () => {
  const chat = await chatWithModel()
  await chat.say('hello')
  chat.mock.will({ text: '[silent]' }, { text: 'Tea.' })
  await chat.runtime.wake(SESSION, { in: '0s', note: 'tea', reminder: true })
  expect(await chat.reply()).toBe('Tea.')
})
