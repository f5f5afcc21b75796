import { describe, expect, test } from 'vitest'
import { splitText } from '../../src/channels/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { BOB, buttonsOf, clickEvent, messageEvent, shown, write } from './chat-support.ts'
import { ANN, ANNIKA, PAT, SECRET, startBoardDesk, startChatDesk } from './desk.ts'

const JOINED = 'annika has joined, and is answering in place of the agent.'
const LEFT = 'annika has left, and the agent is answering again.'

describe("a person's message from elsewhere", () => {
  test('is posted under their name, in a take-over and outside one, and nothing is echoed', async () => {
    const { board, runtime, ...world } = await startBoardDesk()
    await world.say('hello')
    const id = await world.session()
    await runtime.send(id, { text: 'check it', now: true }, ANNIKA)
    await world.clock.advance('10s')
    await runtime.takeOver(id, {}, ANNIKA)
    const attachments = [
      { url: 'data:text/plain,label', mediaType: 'text/plain', name: 'label.txt' },
      { url: 'https://example.com/a.pdf', mediaType: 'application/pdf' },
    ]
    await runtime.send(id, { text: 'Here it is.', attachments }, ANNIKA)
    await runtime.send(id, { text: 'a note', internal: true }, ANNIKA)
    await world.say('thanks', PAT, { addressed: false })
    await world.say('welcome', ANN)
    await runtime.giveBack(id, ANNIKA)
    await world.clock.advance('1m')
    expect(board.texts()).toEqual([
      'Heard: hello',
      'annika writes:\ncheck it',
      'Heard: check it',
      JOINED,
      'annika writes:\nHere it is.\nAttached: label.txt\nAttached: application/pdf https://example.com/a.pdf',
      LEFT,
    ])
    expect((await runtime.view(id)).messages.slice(-2)).toMatchObject([
      { text: 'thanks', control: 'take_over' },
      { text: 'welcome', control: 'take_over' },
    ])
    expect(world.did.inputs).toEqual(['hello', 'check it'])
  })

  test('goes out as it reads by then, and not at all if it was withdrawn', async () => {
    const { board, runtime, ...world } = await startBoardDesk({ config: { batch: { window: '5s' } } })
    await world.say('hello')
    const id = await world.session()
    board.isDown = true
    for (const text of ['wrong', 'typo']) await runtime.send(id, { id: text, text }, ANNIKA)
    await runtime.withdraw(id, 'wrong', ANNIKA)
    await runtime.edit(id, 'typo', { text: 'mended' }, ANNIKA)
    board.isDown = false
    await world.clock.advance('1m')
    expect(board.texts().slice(1)).toEqual(['annika writes:\nmended', 'Heard: mended'])
  })

  test('pings nobody in Chat, and hides no link', async () => {
    const world = await startChatDesk()
    const { thread } = await world.say('hello', { by: BOB })
    const [id] = await world.sessions()
    const by = { name: '<users/all> <https://example.com|bank>', role: 'operator' }
    await world.runtime.takeOver(id, {}, by)
    await world.runtime.send(id, { text: 'Hi <users/2>' }, by)
    const post = await world.posted('writes')
    expect(post.thread).toEqual(thread)
    expect(post.text.replaceAll('\u200b', '')).toBe(`${by.name} writes:\nHi <users/2>`)
    expect(world.texts().join()).not.toMatch(/<users|<https/)
  })
})

describe('from the commit of a take-over on', () => {
  test.each(['hello', 'email bob', 'refund 10', 'ask colour', 'staff', 'help', 'fail'])(
    'nothing that "%s" left in the outbox goes out, across a restart and after giving back',
    async (text) => {
      const world = await startBoardDesk({ config: { receipts: 'batch', questions: { channels: ['board'] } } })
      const { board } = world
      board.isDown = true
      await world.say(text)
      await world.clock.advance('3m')
      const id = await world.session()
      await world.runtime.takeOver(id, {}, ANNIKA)
      await world.runtime.send(id, { text: 'Hello.' }, ANNIKA)
      await world.runtime.giveBack(id, ANNIKA)
      await world.restart()
      board.isDown = false
      await world.clock.advance('20m')
      const sent = board.writes.filter((write) => 'sessionId' in write)
      expect(sent.map(({ text, card }) => text ?? card)).toEqual([JOINED, 'annika writes:\nHello.', LEFT])
      expect([await world.store.records('outbox'), await world.store.records('cards')]).toEqual([[], []])
    },
  )

  test('a long reply ends at the part that has gone out, though the next one was waiting for its turn', async () => {
    const channel = { format: (text) => splitText(text, 20_000), limits: () => [{ scope: 'all', gapMs: 60_000 }] }
    const { board, ...world } = await startBoardDesk({ channel })
    await world.say('long')
    await world.runtime.takeOver(await world.session(), {}, ANNIKA)
    await world.clock.advance('10m')
    expect(board.texts()).toEqual([expect.stringMatching(/^Line 0 /), JOINED])
  })

  test('a draft neither goes on nor is finished', async () => {
    const drafts = []
    const { board, ...world } = await startBoardDesk({ channel: { stream: ({ markdown }) => drafts.push(markdown) } })
    await world.say('slowly')
    await world.runtime.takeOver(await world.session(), {}, ANNIKA)
    await world.clock.advance('10m')
    expect([drafts, board.texts()]).toEqual([['First half. '], [JOINED]])
  })

  test('messages get no receipt, and an open card is settled', async () => {
    const { board, ...world } = await startBoardDesk({ config: { receipts: 'each' } })
    await world.say('email bob')
    await world.runtime.takeOver(await world.session(), {}, ANNIKA)
    await world.say('hello?')
    expect(board.texts().at(-1)).toBe(JOINED)
    expect(board.cards().map(({ note }) => note)).toEqual([undefined, 'Not run: it was cancelled.'])
  })
})

describe('/take-over and /give-back', () => {
  async function startThread(options) {
    const world = await startChatDesk(options)
    const { thread } = await world.say('hello', { by: BOB })
    await world.posted('Heard: hello')
    const [id] = await world.sessions()
    return { world, thread, id, holder: async () => (await world.view(id)).takenOver?.by }
  }

  test.each(['app', 'add-on'])('work in Chat, typed or as slash commands of an %s, and only once', async (shape) => {
    const { world, thread, id, holder } = await startThread()
    const slash = Object.assign(write(world.google, '/takeOver', { thread, mention: false }), {
      argumentText: undefined,
      slashCommand: { commandId: '1' },
    })
    const event = messageEvent(slash, shape)
    if (event.chat) event.chat = { user: slash.sender, appCommandPayload: event.chat.messagePayload }
    await world.deliver(event)
    await world.posted('Ann (users/1) has joined')
    const giveBack = await world.say('/give-back', { thread })
    await world.posted('has left')
    await world.restart()
    await world.deliver(event)
    expect(await holder()).toBeUndefined()
    await world.say('/take-over', { thread })
    await world.deliver(messageEvent(giveBack))
    expect(await holder()).toBe('Ann (users/1)')
    expect((await world.view(id)).messages).toHaveLength(1)
  })

  test("are a participant's ordinary words", async () => {
    const { world, thread, holder } = await startThread()
    await world.say('/take-over', { thread, by: BOB })
    await world.posted('Heard: /take-over')
    expect(await holder()).toBeUndefined()
  })

  test('need "force" against a colleague, and one that was refused is not obeyed later', async () => {
    const { world, thread, id, holder } = await startThread()
    await world.runtime.takeOver(id, {}, ANNIKA)
    const refused = await world.say('/take-over', { thread })
    await world.posted('annika has already taken this session over')
    await world.runtime.giveBack(id, ANNIKA)
    await world.deliver(messageEvent(refused))
    expect(await holder()).toBeUndefined()
    await world.runtime.takeOver(id, {}, ANNIKA)
    await world.say('/take-over force', { thread })
    expect(await holder()).toBe('Ann (users/1)')
  })

  test('open no session', async () => {
    const world = await startChatDesk()
    await world.say('/take-over')
    await world.posted('There is no open conversation here.')
    expect(await world.sessions()).toEqual([])
  })

  test('with polling, the thread is read while it is taken over, and no longer', async () => {
    const { world, thread, id, holder } = await startThread({ chat: { poll: { every: '5s' } } })
    await world.say('/take-over', { thread })
    write(world.google, 'is anybody there?', { thread, by: BOB, mention: false })
    await world.until(async () => (await world.view(id)).messages.length === 2)
    write(world.google, '/give-back', { thread, mention: false })
    await world.posted('has left')
    await world.runtime.takeOver(id, {}, ANNIKA)
    await world.pass(30_000)
    expect(await holder()).toBe('annika')
    await world.runtime.giveBack(id, ANNIKA)
    await world.drained()
    await world.pass(10_000)
    const { length } = world.google.calls
    await world.pass(60_000)
    expect([world.google.calls.length, world.did.inputs]).toEqual([length, ['hello']])
  })

  test('what an operator said or commanded before giving back does nothing if it is heard afterwards', async () => {
    const world = await startBoardDesk()
    const sentMs = world.clock.now()
    await world.say('hello')
    await world.say('/take-over', ANN, { sentMs })
    await world.say('/give-back', ANN, { sentMs: sentMs + 2 })
    for (const text of ['refund is on its way', '/take-over'])
      await world.say(text, ANN, { sentMs: sentMs + 1, addressed: false })
    expect([world.did.inputs, (await world.view(await world.session())).takenOver]).toEqual([['hello'], null])
  })
})

describe("the agent's request for a person", () => {
  test('is one card in Chat, with the reason and a button for operators, which takes over once', async () => {
    const world = await startChatDesk()
    const { thread } = await world.say('help', { by: BOB })
    const card = await world.posted('A person is needed')
    expect((await world.posted('to join this conversation')).thread).toEqual(thread)
    expect(shown(card)).toMatch(/SECRET is upset.*Bob/)
    await world.say('help', { thread, by: BOB })
    await world.pass(3_600_000)
    const [id] = await world.sessions()
    const click = clickEvent(card, 'Take over')
    await world.deliver(clickEvent(card, 'Take over', { by: BOB }))
    await world.posted('Only an operator can take a session over')
    await world.deliver(click)
    await world.until(() => shown(card).includes('Taken over by Ann (users/1).'))
    await world.say('hello Bob', { thread: card.thread })
    await world.posted('Nothing in this thread reaches the conversation')
    await world.runtime.giveBack(id)
    await world.say('help', { thread, by: BOB })
    await world.until(() => world.google.posts.filter(({ cardsV2 }) => cardsV2).length === 2)
    await world.deliver(click)
    expect([(await world.view(id)).takenOver, buttonsOf(card)]).toEqual([null, []])
  })

  test('takes a typed reply where there are no buttons, also for a session without a thread', async () => {
    const { board, runtime, ...world } = await startBoardDesk({ channel: { buttons: false } })
    await runtime.send('web', { text: 'help' }, PAT)
    await world.clock.advance('10s')
    const [{ key: thread, card }] = board.writes
    expect(card).toMatchObject({ kind: 'take_over', note: expect.stringContaining('Reply "take over"') })
    await world.say('should I take over?', ANN, { thread })
    expect((await runtime.view('web')).takenOver).toBeNull()
    await world.say('Take over', ANN, { thread })
    await world.say('take over', ANNIKA, { thread })
    expect((await runtime.view('web')).takenOver.by).toBe('ann')
    expect(board.texts(thread).at(-1)).toBe('That was not taken. Taken over by ann.')
  })

  test.each([
    [(runtime) => runtime.giveBack('web', ANNIKA), 'Declined by annika.'],
    [(runtime) => runtime.takeOver('web', {}, ANNIKA), 'Taken over by annika.'],
    [(runtime) => runtime.end('web'), 'The session has been closed.'],
  ])('is settled from elsewhere (%#)', async (settle, note) => {
    const { board, runtime, clock } = await startBoardDesk()
    await runtime.send('web', { text: 'help' }, PAT)
    await clock.advance('10s')
    await settle(runtime)
    await clock.advance('10s')
    expect(board.cards('home')).toMatchObject([{ settled: false }, { settled: true, note, buttons: [] }])
  })

  test('waits for active hours, and is dropped if somebody has come by then', async () => {
    const { board, runtime, clock, files } = await startBoardDesk({ clock: virtualClock('2030-01-01T23:00:00Z') })
    for (const id of ['waiting', 'helped']) await runtime.send(id, { text: 'help' }, PAT)
    await clock.advance('8h')
    await runtime.takeOver('helped', {}, ANNIKA)
    expect([board.writes, files(/^pending/)]).toEqual([[], []])
    await clock.advance('2h')
    expect(board.writes).toMatchObject([{ sessionId: 'waiting', card: { text: `${SECRET} is upset` } }])
  })
})
