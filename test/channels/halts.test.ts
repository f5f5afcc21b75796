import { describe, expect, test } from 'vitest'
import { ChannelError } from '../../src/channels/index.ts'
import { takeInOrder } from '../../src/channels/toolkit/catching-up.ts'
import { ANN, PAT, SECRET, startBoardDesk } from './desk.ts'

const KIM = { id: 'c2', name: 'kim', role: 'participant' }
const HEARD = { hearsEveryReply: true }

async function start(options) {
  const world = await startBoardDesk(options)
  const { board, runtime } = world
  return Object.assign(world, {
    /** Each card of that kind, as it reads now. */
    shown: (kind, address = 'shared') => [
      ...new Map(
        board.writes
          .filter(({ to, card }) => to === address && card?.kind === kind)
          .map(({ key, card }) => [key, card]),
      ).values(),
    ],
    seen: async () => runtime.view(await world.session()),
    async press(...args) {
      const outcome = await board.press(...args)
      await world.clock.advance('1s')
      return outcome
    },
  })
}

describe('held messages', () => {
  test('a guess has a card, whose button sends it on once, for its author', async () => {
    const { say, shown, press, did } = await start()
    await say('slowly')
    await say('kill the process')
    const [card] = shown('held')
    expect(card).toMatchObject({
      text: expect.stringContaining('#2 was taken for a stop'),
      details: [{ text: 'pat: kill the process' }],
    })
    expect(await press(card, 'Send on', KIM)).toEqual({
      taken: false,
      reason: 'You can only change your own messages.',
    })
    expect([await press(card, 'Send on', PAT), await press(card, 'Send on', PAT)]).toEqual([
      { taken: true },
      { taken: true },
    ])
    expect(did.inputs).toEqual(['slowly', 'kill the process'])
    expect(shown('held')).toMatchObject([{ settled: true, note: 'Sent on.', buttons: [] }])
  })

  test('/send-on sends only what the latest stop held, as one input', async () => {
    const { say, shown, board, did } = await start({ channel: { buttons: false } })
    await say('slowly')
    await say('kill the process')
    for (const text of ['one', 'two', 'stop']) await board.say(text)
    await say('/send-on', KIM)
    expect(shown('held').map(({ note }) => note)).toEqual(Array(2).fill('Type /send-on to send it to the agent.'))
    expect(board.texts()).toContain('That was not taken. No message of yours is on hold.')
    await say('/sendOn')
    expect(did.inputs).toEqual(['slowly', 'one\ntwo'])
    expect(shown('held').map(({ settled }) => settled)).toEqual([false, true])
  })

  test('a message from the backlog that was written before a stop is held, and no thread is polled for that', async () => {
    const { say, shown, seen, clock, board } = await start()
    await say('slowly')
    const sentMs = clock.now() - 1000
    await say('stop')
    await say('email Bob', PAT, { sentMs })
    expect(await seen()).toMatchObject({ status: 'stopped', messages: [{}, {}, { state: 'held' }] })
    expect([shown('held').length, await board.context.openCards()]).toEqual([1, []])
  })
})

describe('a stop that cannot be stored', () => {
  test('holds, also from somebody new to the thread and behind a message that failed', async () => {
    const { say, board, store, clock, did, seen } = await start({ config: { undo: { window: '30s' } } })
    await say('email Bob', PAT, HEARD)
    const { append, putRecords } = store
    const full = () => Promise.reject(new Error('The disk is full.'))
    Object.assign(store, { append: full, putRecords: full })
    const heard = takeInOrder(['hello', 'yes', 'stop'], (text, ifStop) => board.say(text, ANN, { ifStop }))
    await Promise.all([expect(heard).rejects.toThrow('full'), clock.advance('1s')])
    Object.assign(store, { append, putRecords })
    await clock.advance('5m')
    expect([did.effects, (await seen()).status]).toEqual([[], 'stopped'])
  })
})

describe('a pause', () => {
  test('/pause freezes an undo window, whose card then approves nothing, and /resume announces it anew', async () => {
    const { say, shown, press, did, seen, clock } = await start({ config: { undo: { window: '30s' } } })
    await say('email Bob', PAT, HEARD)
    const [old] = shown('undo')
    await say('/pause', PAT, { id: 'once' })
    await clock.advance('1h')
    expect(shown('undo')).toMatchObject([{ settled: true, note: expect.stringContaining('was paused') }])
    expect(shown('pause')).toMatchObject([{ text: expect.stringContaining('pat paused'), settled: false }])
    expect([(await press(old, 'Go', PAT)).taken, shown('pause', 'home')]).toEqual([false, []])
    await say('/resume', KIM)
    expect((await seen()).status).toBe('paused')
    await say('/resume')
    await say('/pause', PAT, { id: 'once' })
    expect([(await press(old, 'Go', PAT)).taken, did.effects]).toEqual([false, []])
    await press(shown('undo')[1], 'Go', PAT)
    expect([did.effects, shown('pause')[0].settled]).toEqual([['Bob'], true])
  })

  test('the word alone is still a stop', async () => {
    const { say, seen } = await start()
    await say('slowly')
    await say('pause')
    expect((await seen()).status).toBe('stopped')
  })

  test('by the runtime reaches operators once, and its card resumes only that pause', async () => {
    const config = { limits: { steps: 1 }, mode: 'auto', questions: { channels: ['board'] } }
    const { say, shown, press, clock, seen, board } = await start({ config })
    await say('email Bob')
    await clock.advance('1d')
    const [card] = shown('pause', 'home')
    expect([board.cards('home').length, shown('pause').length]).toEqual([1, 1])
    expect(card.text).toContain('limit of 1 steps')
    expect((await press(card, 'Resume', KIM)).taken).toBe(false)
    await press(card, 'Resume', ANN)
    expect([...shown('pause', 'home'), ...shown('pause')].map(({ note }) => note)).toEqual([
      'Resumed by ann.',
      'This pause is over.',
    ])
    await say('email Eve')
    await press(card, 'Resume', ANN)
    await say('/resume', ANN, { sentMs: clock.now() - 60_000 })
    expect((await seen()).status).toBe('paused')

    await clock.advance('1h')
    await say('resume', ANN, { thread: board.writes.findLast(({ to }) => to === 'home').key })
    expect((await seen()).paused).toBeNull()
  })
})

describe('an action that is sent back', () => {
  test.each([
    ['approval', 'refund it', 'home', 'Approve'],
    ['undo', 'email it', 'shared', 'Go'],
  ])('gets a new %s card, and the old one says so and approves nothing', async (kind, text, address, label) => {
    const { say, shown, press, did, clock, board } = await start({ config: { questions: { channels: ['board'] } } })
    did.preview = 'before'
    await say(text)
    await clock.advance('1h')
    const [old] = shown(kind, address)
    did.preview = 'after'
    await press(old, label, ANN)
    await clock.advance('1h')
    const note = 'Not run as shown here: something changed before it could start.'
    expect(shown(kind, address)).toMatchObject([{ settled: true, note }, { settled: false }])
    expect([await press(old, label, ANN), did.effects]).toEqual([{ taken: false, reason: note }, []])
    await press(shown(kind, address)[1], label, ANN)
    expect([did.effects, shown(kind, address)[0].note]).toEqual([['it'], note])
    expect(JSON.stringify(board.writes.filter(({ to }) => to === 'shared'))).not.toContain(SECRET)
  })

  test('long after it was approved has that taken back on its card', async () => {
    const { say, shown, press, did, clock, runtime, session } = await start({
      config: { questions: { channels: ['board'] } },
    })
    did.preview = 'before'
    await say('refund it')
    await clock.advance('1h')
    await say('/pause', ANN)
    await press(shown('approval', 'home')[0], 'Approve', ANN)
    expect(shown('approval', 'home')[0].note).toBe('Approved by ann.')
    did.preview = 'after'
    await runtime.resume(await session())
    await clock.advance('1s')
    expect(shown('approval', 'home')[0].note).toMatch(/^Not run as shown here/)
  })
})

describe.each([-3_600_000, 3_600_000])('a jump of the clock by %i ms', (byMs) => {
  test('changes no back-off', async () => {
    const tries = []
    const world = await start({
      channel: {
        async send() {
          if (tries.push(world.clock.elapsed()) === 1) throw new ChannelError('Busy.', { retryAfterMs: 60_000 })
          return { id: 'p', thread: 'shared' }
        },
      },
    })
    await world.say('hello')
    world.clock.jump(byMs)
    await world.say('again')
    await world.clock.advance('2m')
    expect(tries.map((ms) => ms - tries[0])).toEqual([0, 60_000, 60_000])
  })

  test('changes no pacing', async () => {
    const { say, clock, board } = await start({ channel: { limits: (scope) => [{ scope, gapMs: 60_000 }] } })
    await say('hello')
    clock.jump(byMs)
    await say('again')
    expect(board.texts()).toHaveLength(1)
    await clock.advance('45s')
    expect(board.texts()).toHaveLength(2)
  })
})
