import { describe, expect, test, vi } from 'vitest'
import { senderOf } from '../../src/channels/toolkit/access.ts'
import { ANN, messenger, PAT } from './messenger.ts'
import { startMessenger } from './messenger-world.ts'

const PATS = { by: PAT, thread: 'pat', direct: 'pat' }
const file = (name, fetch, bytes) => ({ name, mediaType: 'text/plain', fetch, bytes })

describe('a reply that quotes a card', () => {
  test('answers it in free words, once', async () => {
    const { app, did, say, clock } = await startMessenger()
    await say('ask colour')
    expect(app.shown()[0]).toContain('Reply to this message')
    for (const _ of [1, 2]) await app.answer('green, really', { id: 'answer' })
    await clock.advance('1m')
    expect([did.answers, did.inputs]).toMatchObject([[{ text: 'green, really' }], ['ask colour']])
  })

  test("gives the reason for a rejection, in a home that is also the operator's conversation", async () => {
    const { app, say, clock, view, session, did } = await startMessenger()
    await say('refund it', PATS)
    const id = await session()
    await clock.advance('3m')
    await app.answer('reject: too old')
    await say('hello')
    expect((await view(id)).actions).toMatchObject([{ state: 'rejected', reason: 'too old' }])
    expect(did.inputs).toEqual(['refund it', 'hello'])
  })
})

describe('a quote', () => {
  test.each(['stop', 'approve 1234', 'Stop the deploy now!'])('of %j is no command', async (text) => {
    const { app, say, view, session } = await startMessenger({ config: { whileBusy: 'queue' } })
    await say('slowly')
    await app.write('', { quote: { author: 'Bo', text, forwarded: true } })
    await app.write('what does he mean?', { quote: { author: 'Bo', text } })
    const { turns, messages } = await view(await session())
    expect([turns[0].state, messages[1].text]).toEqual(['live', `Forwarded from Bo:\n> ${text}`])
  })

  test('does not spoil a stop', async () => {
    const { app, say, view, session } = await startMessenger()
    await say('slowly')
    await app.write('stop', { quote: { text: 'First half.', own: true } })
    expect(await view(await session())).toMatchObject({ status: 'stopped', messages: [{}, { state: 'control' }] })
  })

  test('is kept from the stop judge, and so is the name of its author', async () => {
    const stop = vi.fn((text) => (/halt/i.test(text) ? 'stop' : 'none'))
    const { app, say, view, session } = await startMessenger({ config: { whileBusy: 'queue' }, judges: { stop } })
    await say('slowly')
    await app.write('', { quote: { author: 'Halt', text: 'halt', forwarded: true } })
    await app.write('who is this?', { quote: { author: 'Halt', text: 'one\n\nhalt' } })
    await app.write('look:\n> typed')
    expect(stop.mock.calls.flat()).toEqual(['who is this?', 'look:\n> typed'])
    expect((await view(await session())).turns[0].state).toBe('live')
  })

  test("of somebody's consent is not the sender's", async () => {
    const { app, say, did, clock } = await startMessenger({
      config: { undo: { window: '5m' } },
      judges: { relation: () => 'assent' },
    })
    await say('email Bo')
    await app.write('', { quote: { author: 'Bo', text: 'yes, send it', forwarded: true } })
    await clock.advance('10m')
    expect(did.effects).toEqual([])
  })

  test('that is too long gives way', async () => {
    const { say, did } = await startMessenger({ config: { limits: { textBytes: 100 } } })
    await say('why?', { quote: { text: 'long '.repeat(100) } })
    expect(did.inputs).toEqual([expect.stringMatching(/^why\?\n\nIn reply to somebody:\n> long .*…$/)])
  })
})

describe('an edit', () => {
  test('that comes too late reaches the agent as a new message, once, and only if the words changed', async () => {
    const { app, say, did, clock } = await startMessenger()
    await say('at five', { id: 'm' })
    await app.edit('m', 'at five', 1)
    for (const _ of [1, 2]) await app.edit('m', 'at six', clock.now())
    await app.edit('m', 'at four', 2)
    await clock.advance('1m')
    expect(did.inputs).toEqual(['at five', 'I have edited an earlier message. It now reads:\nat six'])
  })

  test('keeps the line that says which file was left out', async () => {
    const { app, did, clock } = await startMessenger()
    await app.write('look', { id: 'm', files: [file('huge', vi.fn(), 1e12)] })
    await app.edit('m', 'look here', 1)
    await app.edit('m', 'look at this', 2)
    await clock.advance('1m')
    expect(did.inputs).toEqual([expect.stringMatching(/^look at this\n\n\[The file "huge" was left out\.[^\n]*\]$/)])
  })

  test('of an answer is refused', async () => {
    const { app, say, did, clock } = await startMessenger()
    await say('ask colour', PATS)
    await say('A', { ...PATS, id: 'm' })
    await app.context.edited({ ...PATS, id: 'm', text: 'B', addressed: true, editedMs: clock.now() })
    await clock.advance('1m')
    expect([did.answers.length, app.shown().at(-1)]).toEqual([1, expect.stringContaining('changes nothing')])
  })
})

test('a deletion that overtakes its message holds, and one that is too late is remarked on only during the work', async () => {
  const { app, say, did, clock } = await startMessenger()
  await say('hello', { id: 'old' })
  await app.delete('early')
  await say('oops', { id: 'early' })
  await say('slowly', { id: 'live' })
  for (const id of ['old', 'live', 'live']) await app.delete(id)
  await clock.advance('10m')
  expect(did.inputs).toEqual(['hello', 'slowly'])
  expect(app.shown().filter((text) => text.includes('you deleted'))).toHaveLength(1)
})

describe('files', () => {
  test('past the limits are left out, unread, and both sides are told', async () => {
    const { app, say, did } = await startMessenger({ config: { limits: { requestBytes: 20_000, attachments: 1 } } })
    const unread = vi.fn()
    const endless = async () => new Response(new ReadableStream({ pull: (body) => body.enqueue(new Uint8Array(1000)) }))
    const files = [
      file('huge', unread, 1e9),
      file('endless', endless),
      file('small', async () => Buffer.from('x')),
      file('extra', unread),
    ]
    await say('look', { files })
    expect(did.inputs[0].match(/(?<=")\w+(?=" was left out)/g)).toEqual(['huge', 'endless', 'extra'])
    expect([unread.mock.calls, app.shown()[0]]).toEqual([[], expect.stringContaining('1 files at most')])
  })

  test('that keep failing are given up at the third delivery', async () => {
    const { app, did, clock } = await startMessenger()
    const deliver = () => app.write('', { id: 'm', files: [file('a', async () => new Response('', { status: 503 }))] })
    for (const _ of [1, 2]) await expect(deliver()).rejects.toThrow('503')
    await deliver()
    await clock.advance('1m')
    expect(did.inputs).toEqual(['[The file "a" was left out. It could not be fetched.]'])
  })

  test.each([
    ['stop', 'stopped'],
    ['/pause', 'paused'],
  ])('do not keep "%s" waiting, and their message is not lost', async (text, status) => {
    const { app, say, clock, view, session, did } = await startMessenger()
    await say('slowly')
    const slow = () => clock.sleep('50s').then(() => Buffer.from('x'))
    const taken = [app.write('look', { files: [file('a', slow)], sentMs: clock.now() })]
    await clock.advance('1s')
    taken.push(app.write(text, { sentMs: clock.now() }))
    await clock.advance('2s')
    expect((await view(await session())).status).toBe(status)
    await clock.advance('1m')
    await Promise.all(taken)
    const after = await view(await session())
    expect([after.status, did.inputs]).toEqual([status, ['slowly']])
    expect(after.messages.filter(({ attachments }) => attachments.length > 0)).toHaveLength(1)
  })

  test('are not overtaken by a stop that has nothing to stop yet', async () => {
    const { app, say, clock, view, session, did } = await startMessenger()
    await say('hello')
    const slow = () => clock.sleep('50s').then(() => Buffer.from('x'))
    const taken = [app.write('look', { files: [file('a', slow)], sentMs: clock.now() })]
    await clock.advance('1s')
    taken.push(app.write('stop', { sentMs: clock.now() }))
    await clock.advance('2m')
    await Promise.all(taken)
    expect([(await view(await session())).status, did.inputs]).toEqual(['stopped', ['hello']])
  })

  test('of an album get one reply, however slowly they come', async () => {
    const { app, clock, view, session } = await startMessenger({ config: { batch: { window: '0s' } } })
    const slow = () => clock.sleep('15s').then(() => Buffer.from('x'))
    const taken = ['a', 'b', 'c'].map((name) => app.write('', { album: true, files: [file(name, slow)] }))
    await clock.advance('2m')
    await Promise.all(taken)
    const { turns, messages } = await view(await session())
    expect([turns.length, messages.length]).toEqual([1, 3])
  })
})

describe('/new', () => {
  test('starts a direct conversation afresh, once', async () => {
    const { app, say, runtime, view } = await startMessenger()
    await say('one', PATS)
    await say('/new', { ...PATS, id: 'new' })
    await say('two', PATS)
    await say('/new', { ...PATS, id: 'new' })
    const views = await Promise.all((await runtime.list()).sessions.map(({ id }) => view(id)))
    expect(views.map(({ status, messages }) => [status, messages.map(({ text }) => text)]).sort()).toEqual([
      ['awaiting_operator', ['two']],
      ['ended', ['one']],
    ])
    expect(app.shown()).toEqual(['Heard: one', expect.stringContaining('new conversation'), 'Heard: two'])
  })

  test("is no way out of an operator's pause, and is not for a shared thread", async () => {
    const { app, say, runtime, session, clock } = await startMessenger()
    await say('one', PATS)
    await runtime.pause(await session())
    await clock.advance('1s')
    await say('/new', PATS)
    await say('/new', { thread: 'group', direct: undefined })
    expect(app.shown().slice(-2)).toEqual([
      expect.stringContaining('not while it is paused'),
      expect.stringContaining('Only a direct'),
    ])
  })
})

test('strangers get nothing, cost a bounded number of lines in the log, and are let in by a link', async () => {
  const { app, say, runtime, logged, store, did } = await startMessenger()
  const access = { operators: [ANN.id], participants: [], conversations: 'listed' }
  const from = (id) => ({ ...senderOf(access, { id, name: 'Eve' }), thread: id, direct: id })
  const fetch = vi.fn()
  const before = await store.records()
  for (let index = 0; index < 100; index++) await app.write('hi', { ...from(`s${index}`), files: [file('a', fetch)] })
  await app.context.press({ ...from('s0'), value: 'x', origin: { id: 'press', to: 's0' } })
  expect([await store.records(), fetch.mock.calls, logged.length]).toEqual([before, [], 6])
  expect(runtime.problems()[0].message).toMatch(/"s0".* and others.*turnwise accounts link messenger/)
  await runtime.link({ channel: 'messenger', account: 's0' }, PAT)
  await say('hello', from('s0'))
  expect([did.inputs, runtime.problems()[0].message.includes('"s0"')]).toEqual([['hello'], false])
})

test('operators are told of a stranger who only presses a button', async () => {
  const { app, runtime } = await startMessenger()
  await app.context.press({ value: 'x', by: { id: 's1', name: 'Eve', role: 'participant' }, stranger: true })
  expect(runtime.problems()[0]?.message).toContain('"s1"')
})

test('a refusal is posted once, however late its event comes again', async () => {
  const { app, say, clock, restart } = await startMessenger()
  await say('hello')
  for (const _ of [1, 2]) {
    await app.context.press({ value: 'x', by: ANN, origin: { id: 'press', to: 'dm' } })
    await say('x'.repeat(300_000), { id: 'long' })
    await clock.advance('1m')
    await restart()
  }
  expect(app.shown().filter((text) => text.includes('not taken'))).toHaveLength(2)
})

test('an approval tells staff which rule decided and whether it is confined, and a participant neither', async () => {
  const shell = { gate: 'undo', participants: true, confinement: 'keys_hidden', run() {} }
  const { app, say, clock } = await startMessenger({
    agent: { name: 'a', tools: { shell }, step: (step) => void (step.text && step.propose('shell', {})) },
    config: {
      rules: [{ tool: 'shell', gate: 'approve', reason: 'It costs money.' }],
      questions: { activeHours: 'always' },
    },
  })
  await say('go', PATS)
  await clock.advance('10m')
  const detailsAt = (address) =>
    app.messages.filter(({ to }) => to === address).flatMap(({ card }) => card?.details ?? [])
  expect(detailsAt('dm')).toEqual(
    expect.arrayContaining([
      { label: 'Gate', text: expect.stringContaining('It costs money.') },
      { label: 'Sandbox', text: "Not confined, but it cannot reach this server's keys" },
    ]),
  )
  expect(JSON.stringify(app.messages.filter(({ to }) => to === 'pat'))).not.toMatch(/money|confined/)
})

test("a linked person has their account's time zone, and one that is unknown costs no message", async () => {
  const { say, runtime, did } = await startMessenger()
  await runtime.link({ channel: 'messenger', account: ANN.id }, { name: 'annika', role: 'operator' })
  await say('one', { by: { ...ANN, timeZone: 'Asia/Tokyo' } })
  await say('two', { ...PATS, by: { ...PAT, timeZone: 'Mars/Olympus' } })
  expect(did.people.map(({ timeZone }) => timeZone)).toEqual(['Asia/Tokyo', undefined])
})

test('by default a first message waits as long as the pause judge says, and has its receipt at once', async () => {
  const app = messenger()
  const { clock } = await startMessenger({
    channels: [app.channel],
    config: { batch: { adaptive: undefined } },
    judges: { pause: () => 19_000 },
  })
  await app.write('I have a problem')
  await clock.advance(18_999)
  expect([app.signs(), app.shown()]).toEqual([['reaction'], []])
  await clock.advance(1)
  expect(app.shown()).toEqual(['Heard: I have a problem'])
})
