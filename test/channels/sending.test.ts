import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { ChannelError } from '../../src/channels/index.ts'
import { backUp } from '../../src/stores/sqlite/backup.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { describeChannel, virtualClock } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'
import { ANN, messenger, PAT } from './messenger.ts'
import { startMessenger } from './messenger-world.ts'

const hears = ['edits', 'deletions', 'quotes', 'files']
const PLAIN = { edit: undefined, react: undefined, typing: undefined, sendFile: undefined, buttonBytes: 10 }

describe('without a key, and able to look', () => describeChannel(test, () => messenger(), { hears }))
describe('without a key, and unable to look', () => describeChannel(test, () => messenger({ find: undefined })))
describe('with every fallback', () => describeChannel(test, () => messenger(PLAIN)))

/** The next post reaches the service, and the server dies before it can store anything more. */
async function crashAtPost(world, start) {
  const { app, store, clock } = world
  let outage = null
  app.afterPost = () => {
    outage ??= vi.spyOn(store, 'putRecords').mockRejectedValue(new Error('Dead.'))
  }
  await start()
  while (!outage) await clock.advance(100)
  await world.restart(() => outage.mockRestore())
}

describe('a crash between a post and its commit', () => {
  test.each([
    ['a reply', 'hello', ['Heard: hello']],
    ['a card', 'ask colour', [expect.stringContaining('Which colour?')]],
    ['a draft', 'slowly', ['(This reply was interrupted, and is written again.)', 'First half. Second half.']],
  ])('shows %s once where the channel can look', async (_, text, shown) => {
    const world = await startMessenger()
    await crashAtPost(world, () => world.app.write(text))
    await world.clock.advance('10m')
    expect([world.app.shown(), await world.store.records('sends')]).toEqual([shown, []])
  })

  test('leaves only a placeholder of a reply where it cannot', async () => {
    const world = await startMessenger({ channel: { find: undefined } })
    await crashAtPost(world, () => world.app.write('hello'))
    await world.clock.advance('1m')
    expect(world.app.shown()).toEqual(['…', 'Heard: hello'])
  })

  test('shows a card twice where it cannot, and either one answers once', async () => {
    const world = await startMessenger({ channel: { find: undefined } })
    await crashAtPost(world, () => world.app.write('ask colour'))
    await world.clock.advance('1m')
    const values = world.app.messages.map(({ card }) => card.buttons[0].value)
    for (const value of values) await world.app.context.press({ value, by: ANN })
    await world.clock.advance('1m')
    expect([values.length, world.did.answers.length]).toEqual([2, 1])
  })

  test('still has a card redrawn that is settled before it is tried again', async () => {
    const world = await startMessenger()
    world.app.afterPost = async () => {
      await world.app.press('B)')
      throw new Error('Timed out.')
    }
    await world.say('ask colour')
    expect(world.app.shown()).toEqual([expect.stringContaining('Answered by ann: B) Blue')])
  })
})

describe('where a channel cannot look, a post is still not doubled', () => {
  const channel = { find: undefined, edit: undefined }

  test('by a store that fails after the confirmation', async () => {
    const world = await startMessenger({ channel })
    world.app.afterPost = () => vi.spyOn(world.store, 'putRecords').mockRejectedValueOnce(new Error('Full.'))
    await world.say('hello')
    expect(world.app.shown()).toEqual(['Heard: hello'])
  })

  test('by a shutdown while it is on its way', async () => {
    const world = await startMessenger({ channel })
    const { send } = world.app.channel
    const answered = Promise.withResolvers()
    world.app.channel.send = async (post, signal) => {
      const posted = await send(post)
      await answered.promise
      signal.throwIfAborted()
      return posted
    }
    await world.say('hello')
    setTimeout(answered.resolve, 20)
    await world.restart()
    await world.clock.advance('1m')
    expect(world.app.shown()).toEqual(['Heard: hello'])
  })
})

test('a post that was surely refused is not looked for, and its wait holds for all in its scope', async () => {
  const world = await startMessenger({ channel: { limits: (_, write) => [{ scope: write, gapMs: 10 }] } })
  const find = vi.spyOn(world.app.channel, 'find')
  vi.spyOn(world.app.channel, 'send').mockRejectedValueOnce(new ChannelError('Slow down.', { retryAfterMs: 60_000 }))
  await world.say('one')
  await world.say('two', { thread: 'other', direct: 'other' })
  expect(world.app.shown()).toEqual([])
  await world.clock.advance('1m')
  expect([world.app.shown().sort(), find.mock.calls]).toEqual([['Heard: one', 'Heard: two'], []])
})

test('after a restore, what was owed is looked for, and a button from before the backup still works', async () => {
  const [path, copy] = ['live.db', 'backup.db'].map((name) => join(tempDir(), name))
  const clock = virtualClock()
  const first = await startMessenger({ clock, store: sqliteStore(path) })
  await first.say('ask colour')
  const down = vi.spyOn(first.app.channel, 'send').mockRejectedValue(new ChannelError('Down.', { unsent: true }))
  await first.say('hello')
  await backUp(path, copy)
  down.mockRestore()
  await clock.advance('10m')
  await first.runtime.close()
  await clock.advance('1m')
  const second = await startMessenger({ clock, store: sqliteStore(copy), channels: [first.app.channel] })
  await second.runtime.resume(await second.session())
  expect(Buffer.byteLength(first.app.messages[0].card.buttons[0].value)).toBeLessThanOrEqual(28)
  expect(await first.app.press('A)')).toEqual({ taken: true })
  await clock.advance('10m')
  expect(first.app.shown()).toEqual([expect.stringContaining('Answered by ann'), 'Heard: hello'])
})

describe('a draft', () => {
  test('is edited no faster than its pace, and takes in its addenda', async () => {
    const clock = virtualClock()
    const step = async (step) => {
      for (let index = 0; index < 100; index++) await clock.sleep(200).then(() => step.write(`${index} `))
    }
    const config = { addenda: { enabled: true, channels: ['messenger'] } }
    const world = await startMessenger({
      clock,
      config,
      agent: { name: 'counting', step },
      channel: { draftGapMs: 4000 },
    })
    const edit = vi.spyOn(world.app.channel, 'edit')
    await world.say('save:{"title":"Passport","next_check_in":"2020-01-01"}')
    await world.say('count')
    expect(edit.mock.calls.length).toBeOneOf([3, 4])
    await clock.advance('1m')
    expect(world.app.shown().slice(1)).toEqual([expect.stringMatching(/^0 1 .* 99 \n\n.*Passport/s)])
  })

  test.each([
    ['a new message', (world) => world.app.write('no, this'), '(This reply was started again.)'],
    ['a stop', async (world) => world.runtime.stop(await world.session()), 'First half.\n\n(Stopped here.)'],
    [
      'a take-over',
      async (world) => world.runtime.takeOver(await world.session()),
      'First half.\n\n(A person took over here.)',
    ],
  ])('is marked when %s ends it', async (_, end, marked) => {
    const world = await startMessenger()
    await world.say('slowly')
    expect(world.app.shown()).toEqual(['First half. …', 'Working on it.'])
    await end(world)
    await world.clock.advance('10m')
    expect(world.app.shown()[0]).toBe(marked)
    expect(world.app.shown().join()).not.toContain('Working')
  })

  test('that somebody has deleted does not cost the reply', async () => {
    const world = await startMessenger()
    await world.say('slowly')
    world.app.messages.shift()
    world.app.channel.edit = () => Promise.reject(new ChannelError('Gone.', { permanent: true }))
    await world.clock.advance('10m')
    expect(world.app.shown()).toEqual(['First half. Second half.'])
  })

  test('and the Stop button can be turned off', async () => {
    const world = await startMessenger({ config: { drafts: false, stopButton: false } })
    await world.say('slowly')
    expect(world.app.shown()).toEqual([])
  })
})

test('the Stop button is judged by who presses it, and stops no later turn', async () => {
  const world = await startMessenger()
  await world.say('slowly')
  const { value } = world.app.messages.at(-1).card.buttons[0]
  expect(await world.app.press('Stop', PAT)).toMatchObject({ taken: false })
  await world.clock.advance('10m')
  await world.say('slowly')
  expect(await world.app.context.press({ value, by: ANN })).toMatchObject({ taken: false })
  expect((await world.view(await world.session())).status).toBe('working')
})

test('a file that is too large for the channel, or that it refuses, is named', async () => {
  const sendFile = () => Promise.reject(new ChannelError('Not that type.', { permanent: true }))
  const world = await startMessenger({ channel: { fileBytes: 3, sendFile } })
  await world.say('hello')
  const attachments = ['large', 'odd'].map((name) => ({
    url: `data:text/plain,${name}`,
    mediaType: 'text/plain',
    name,
  }))
  await world.runtime.send(await world.session(), { text: 'Here', attachments })
  await world.clock.advance('1m')
  expect(world.app.shown().slice(1, 3)).toEqual(['operator writes:\nHere\nAttached: large', 'Attached: odd'])
})

describe("a backlog at one channel's rate limit", () => {
  /** More than the outbox works on at once for a channel. */
  const THREADS = Array.from({ length: 66 }, (_, index) => ({ thread: `t${index}`, direct: `t${index}` }))

  async function startTwo(limitedWrite) {
    const limits = (_, write) => (write === limitedWrite ? [{ scope: 'all', gapMs: 3_600_000 }] : [])
    const busy = messenger({ ...PLAIN, name: 'busy', home: undefined, limits })
    const other = messenger({ ...PLAIN, home: undefined })
    const { clock } = await startMessenger({ channels: [busy.channel, other.channel] })
    return { busy, other, clock }
  }

  test('delays no post of another channel', async () => {
    const { busy, other, clock } = await startTwo('post')
    for (const thread of THREADS) await busy.write('hello', thread)
    await clock.advance('10s')
    await other.write('hello')
    await clock.advance('10s')
    expect([busy.shown().length, other.shown().at(-1)]).toEqual([1, 'Heard: hello'])
  })

  test('delays no redrawing of a card there', async () => {
    const { busy, other, clock } = await startTwo('edit')
    for (const text of ['ask colour', 'A']) {
      for (const thread of THREADS) await busy.write(text, thread)
      await clock.advance('10s')
      await other.write(text)
      await clock.advance('10s')
    }
    const answered = ({ shown }) => shown().filter((text) => text.includes('Answered by')).length
    expect([answered(busy), answered(other)]).toEqual([1, 1])
  })
})

test.each([
  ['is not posted where there is a typing sign', {}, []],
  ['is posted quietly where there is none', { typing: undefined }, [{ quiet: true }]],
])('that an action is running %s', async (_, channel, posts) => {
  const { app, say, clock, did } = await startMessenger({ channel })
  await say('email Bo', { by: PAT })
  await clock.advance('1m')
  expect(did.effects).toEqual(['Bo'])
  expect(app.messages.filter(({ text }) => text?.startsWith('Processing email Bo'))).toMatchObject(posts)
})

test('a long reply is formatted once, however often its posts fail', async () => {
  const { app, say, clock } = await startMessenger()
  const format = vi.spyOn(app.channel, 'format')
  app.afterPost = () => Promise.reject(new Error('Timed out.'))
  await say('long')
  await clock.advance('1m')
  expect([app.shown().length, format.mock.calls.length]).toEqual([4, 1])
})
