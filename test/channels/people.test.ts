import { describe, expect, test, vi } from 'vitest'
import { BOB, clickEvent } from './chat-support.ts'
import { ANNIKA, PAT, SECRET, startBoardDesk, startChatDesk } from './desk.ts'

describe('a linked account', () => {
  test('talks and decides in Chat as its person, also where only operators may talk', async () => {
    const world = await startChatDesk({ chat: { conversations: 'operators' } })
    const person = { ...ANNIKA, timeZone: 'Asia/Tokyo' }
    await world.runtime.link({ channel: 'google-chat', account: BOB.name }, person)
    await world.say('refund 10', { by: BOB, space: 'spaces/dm' })
    await world.deliver(clickEvent(await world.posted('Approval needed'), 'Approve', { by: BOB }))
    await world.posted('Approved by annika.')
    expect(world.did.people).toEqual([person])
  })

  test('that makes a listed operator a participant shuts them out there', async () => {
    const world = await startChatDesk({ chat: { conversations: 'operators' } })
    await world.runtime.link({ channel: 'google-chat', account: 'users/1' }, PAT)
    await world.say('hello')
    expect(await world.sessions()).toEqual([])
  })

  test('goes by its name if it has no id, and reads as a participant from the moment it is unlinked', async () => {
    const { board, runtime, ...world } = await startBoardDesk()
    const account = { channel: 'board', account: 'U7' }
    await runtime.link(account, ANNIKA)
    await world.say('email bob', { name: 'U7', role: 'participant' }, { direct: 'dm' })
    const id = await world.session()
    expect((await runtime.view(id)).messages).toMatchObject([{ author: 'annika', role: 'operator' }])
    expect(board.cards('dm')[0].text).toContain(SECRET)
    await runtime.unlink(account)
    await runtime.send(id, { text: 'fail', now: true })
    await world.clock.advance('1m')
    expect(board.texts('dm').at(-1)).toContain('Something went wrong')
    expect(JSON.stringify(board.writes.slice(1))).not.toContain(SECRET)
  })
})

test('a sender without a usable name is told so', async () => {
  const world = await startBoardDesk()
  await world.say('hello', { name: '', role: 'participant' })
  expect(world.board.texts()).toEqual([expect.stringMatching(/That was not taken.*name/)])
})

describe("a session that somebody else opened under a thread's id", () => {
  const MALLORY = { id: 'c9', name: 'mallory', role: 'participant' }

  /** The ids that a thread's first two sessions get. They are the same on every server. */
  async function idsOfThread() {
    const world = await startBoardDesk()
    await world.say('one')
    const first = await world.session()
    await world.runtime.end(first)
    await world.say('two')
    return [first, await world.session()]
  }

  async function expectApart(world, takenIds) {
    await world.runtime.send(takenIds[0], { text: 'mine', now: true }, MALLORY)
    await world.clock.advance('1m')
    expect(world.board.texts().at(-1)).toBe('Heard: private')
    for (const id of takenIds) expect(JSON.stringify(await world.runtime.log(id))).not.toContain('private')
  }

  test('is passed over, as is one under the next id', async () => {
    const ids = await idsOfThread()
    const world = await startBoardDesk()
    for (const id of ids) await world.runtime.create({ id }, MALLORY)
    await world.say('private')
    await expectApart(world, ids)
  })

  test("is passed over as a successor, and a message there cannot pass for one of the thread's", async () => {
    const [first, second] = await idsOfThread()
    const world = await startBoardDesk()
    await world.say('one')
    await world.runtime.end(first)
    await world.runtime.create({ id: second }, MALLORY)
    await world.say('two')
    await world.runtime.delete(first)
    await world.runtime.send(first, { id: 'm3', text: 'mine' }, MALLORY)
    await world.say('private', PAT, { id: 'm3' })
    await expectApart(world, [first, second])
  })

  test('is passed over if it is opened while the message is on its way', async () => {
    const [first] = await idsOfThread()
    const world = await startBoardDesk()
    const putRecords = world.store.putRecords.bind(world.store)
    vi.spyOn(world.store, 'putRecords').mockImplementationOnce(async (changes) => {
      await world.runtime.create({ id: first }, MALLORY)
      return putRecords(changes)
    })
    await world.say('private')
    expect((await world.view(first)).owner.id).toBe(MALLORY.id)
    await expectApart(world, [first])
  })

  test('is passed over if another thread of the same channel opens it at that moment', async () => {
    const [first, second] = await idsOfThread()
    const world = await startBoardDesk()
    await world.say('one')
    await world.runtime.end(first)
    // A thread that is named after a session starts with the id of that session's successor.
    await Promise.all([world.board.say('mine', MALLORY, { thread: first }), world.say('private')])
    expect([world.board.texts(first), world.board.texts().at(-1)]).toEqual([['Heard: mine'], 'Heard: private'])
    const { messages, channel } = await world.view(second)
    expect(messages.map(({ text }) => text)).toEqual([channel.thread === first ? 'mine' : 'private'])
  })
})
