import { expect, test } from 'vitest'
import { type Config, createRuntime } from '../../src/index.ts'
import { testRuntime } from '../support/runtime.ts'
import { ANN, BOB, file, keepingAgent, long } from './support.ts'

async function limitedTo(limits: Config['limits']) {
  const { agent, inputs } = keepingAgent()
  return { ...(await testRuntime({ agent, config: { limits } })), agent, inputs }
}

test('attachments count while they wait, are held, or are with a step, and no longer', async () => {
  const { runtime, clock } = await limitedTo({ undeliveredBytes: 5000 })
  const refused = () => expect(runtime.send('s', file(3000))).rejects.toThrow(/5000 bytes of attachments at most/)
  await runtime.send('s', { id: 'first', text: 'hang', ...file(3000) })
  await refused()
  await runtime.stop('s')
  await refused()
  await runtime.release('s', 'first')
  await clock.settle()
  expect((await runtime.view('s')).turns).toMatchObject([{ state: 'live' }])
  await refused()
  await runtime.stop('s')
  await runtime.send('s', file(3000))
})

test('a lone message has room however low the limit is, and so has a short one however full the session is', async () => {
  const { runtime } = await limitedTo({ undeliveredBytes: 10, undeliveredChars: 3000 })
  await runtime.send('s', { ...file(3000), ...long(4000) })
  await expect(runtime.send('s', long(1001))).rejects.toMatchObject({ code: 'too_many_messages' })
  await runtime.send('s', { id: 'short', text: 'One more thing.' })
  await expect(runtime.edit('s', 'short', long(2000))).rejects.toThrow(/3000 characters at most/)
})

test('stops cannot pile up held messages without end', async () => {
  const { runtime } = await limitedTo({})
  for (let round = 0; round < 4; round++) {
    await Promise.all(Array.from({ length: 500 }, () => runtime.send('s', { text: 'and' })))
    await runtime.stop('s')
  }
  await expect(runtime.send('s', { text: 'more' })).rejects.toThrow(/already has 2000 held messages/)
})

test('a link cannot be longer than a text', async () => {
  const { runtime } = await limitedTo({})
  const attachments = [{ url: `https://example.com/${'a'.repeat(300_000)}`, mediaType: 'image/png' }]
  await expect(runtime.send('s', { attachments })).rejects.toMatchObject({ code: 'too_large' })
})

test("a participant has two sessions' worth in all, also after a restart, and nobody else is held to that", async () => {
  const limits = { undeliveredBytes: 20_000 }
  const { runtime: first, store, clock, agent } = await limitedTo(limits)
  for (const id of ['a', 'b']) await first.send(id, { id: 'm', ...file(20_000) }, ANN)
  await first.close()
  const runtime = await createRuntime({ agent, store, clock, config: { limits } })
  await expect(runtime.send('c', file(20_000), ANN)).rejects.toThrow(/40000 bytes of attachments at most.*all their/)
  await runtime.send('d', file(20_000), BOB)
  await runtime.withdraw('a', 'm', ANN)
  await runtime.send('c', file(20_000), ANN)
  await clock.advance('1m')
  expect((await store.records()).filter(({ space }) => space.startsWith('load/'))).toEqual([])
  await runtime.close()
})

test("a participant's day is counted across sessions, with what they withdrew", async () => {
  const { runtime, clock } = await limitedTo({ participantDayBytes: 5000, participantDayChars: 10_000 })
  await runtime.send('a', { id: 'm', ...file(3000), ...long(6000) }, ANN)
  await runtime.withdraw('a', 'm', ANN)
  await expect(runtime.send('b', file(3000), ANN)).rejects.toThrow(/5000 bytes of attachments a day/)
  await expect(runtime.send('b', long(6000), ANN)).rejects.toThrow(/10000 characters a day/)
  await runtime.send('b', { text: 'Sorry.' }, ANN)
  await runtime.send('b', long(6000))
  await clock.advance('24h')
  await runtime.send('b', { ...file(3000), ...long(6000) }, ANN)
})

test('releasing a long message again and again counts against the day', async () => {
  const { runtime } = await limitedTo({ participantDayChars: 10_000 })
  await runtime.send('s', { id: 'm', ...long(6000) }, ANN)
  await runtime.stop('s', {}, ANN)
  await expect(runtime.release('s', 'm', {}, ANN)).rejects.toThrow(/in a day/)
})

test('a participant opens only so many sessions a day, however many they try at once', async () => {
  const { runtime, clock } = await limitedTo({ participantSessions: 3 })
  const opened = await Promise.allSettled(
    ['a', 'b', 'c', 'd', 'e'].map((id, index) =>
      index % 2 === 0 ? runtime.create({ id }, ANN) : runtime.send(id, { text: 'hi' }, ANN),
    ),
  )
  expect(opened.filter(({ status }) => status === 'fulfilled')).toHaveLength(3)
  await expect(runtime.create({}, ANN)).rejects.toThrow(/3 sessions a day/)
  await runtime.create({}, BOB)
  await clock.advance('25h')
  await runtime.create({}, ANN)
})

test('steps wait for room when too many attachments are in memory, and steps without any do not', async () => {
  const { runtime, clock, inputs } = await limitedTo({ undeliveredBytes: 1000 })
  for (const id of ['a', 'b', 'c', 'd']) await runtime.send(id, { text: `hang ${id}`, now: true, ...file(1000) })
  await runtime.send('e', { text: 'plain', now: true })
  await clock.settle()
  expect(inputs.map(([message]) => message?.text)).toEqual(['hang a', 'hang b', 'hang c', 'plain'])
  await runtime.stop('a')
  await clock.settle()
  expect(inputs.at(-1)).toMatchObject([{ text: 'hang d' }])
})
