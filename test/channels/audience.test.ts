import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { BOB, buttonsOf, ANN as CHAT_ANN, clickEvent, shown } from './chat-support.ts'
import { ANN, ANNIKA, PAT, SECRET, startBoardDesk, startChatDesk } from './desk.ts'

const NOTES = { addenda: { enabled: true, channels: ['board', 'google-chat'] } }
const DIRECT = { direct: 'dm' }

describe.each([
  ['a shared thread', 'shared', {}],
  ["a participant's direct conversation", 'dm', DIRECT],
])('%s', (_, to, where) => {
  test.each([true, false])('gets nothing that is for operators (buttons: %s)', async (buttons) => {
    const drafts = []
    const channel = { buttons, stream: (draft) => drafts.push(draft) }
    const world = await startBoardDesk({ channel, config: { ...NOTES, receipts: 'each' } })
    const { runtime, board, clock } = world
    const reasons = []
    const say = (text) => world.say(text, PAT, where)
    const asStaff = (text, rest) =>
      runtime.send(id, { text, now: true, ...rest }, STAFF).then(() => clock.advance('10s'))
    const STAFF = { name: `${SECRET} decider`, role: 'operator' }
    const latest = async (list) => (await runtime.view(id))[list].at(-1)
    // Whoever has a button's value can press it, and is then told why it came too late.
    const pressLate = async (kind, { id: subjectId }, verb) => {
      for (const by of [PAT, ANN]) {
        const value = JSON.stringify([kind, id, [subjectId], verb])
        const outcome = await board.context.press({ value, by, origin: { id: crypto.randomUUID(), to } })
        reasons.push(outcome.reason)
      }
    }
    await say('hello')
    const id = await world.session()
    await runtime.update(id, { goal: SECRET, metadata: { a: SECRET }, assignee: { id: SECRET, name: SECRET } })
    await asStaff(`${SECRET} note`, { internal: true })
    await asStaff(`save:{"title":"${SECRET} fraud check","next_check_in":"2020-01-01"}`)
    await say('fail')
    await say('staff')
    await runtime.answer(id, (await latest('questions')).id, { choice: 'A', text: SECRET }, STAFF)
    await pressLate('question', await latest('questions'), 'B')
    await say('ask colour')
    await runtime.answer(id, (await latest('questions')).id, { text: `${SECRET} answer` }, ANNIKA)
    await pressLate('question', await latest('questions'), 'B')
    for (const [text, kind] of [
      ['email bob', 'undo'],
      ['bare', 'undo'],
      ['refund order', 'approval'],
    ]) {
      await say(text)
      await clock.advance('3m')
      await runtime.reject(id, (await latest('actions')).id, { reason: `${SECRET} why` }, STAFF)
      await pressLate(kind, await latest('actions'), 'approve')
      await say(text)
      await runtime.approve(id, (await latest('actions')).id, {}, STAFF)
      await pressLate(kind, await latest('actions'), 'reject')
    }
    await say('refund again')
    await say('approve 0000')
    await asStaff('yes')
    await asStaff(`reject ${(await latest('actions')).code} ${SECRET}`)
    await say('help')
    await runtime.giveBack(id, STAFF)
    await clock.advance('1m')

    const here = board.writes.filter((write) => write.to === to)
    expect(JSON.stringify([here, drafts, reasons])).not.toContain(SECRET)
    expect(reasons.filter(Boolean)).toHaveLength(16)
    for (const words of [
      'Something went wrong',
      'asked a member of staff.',
      'Which colour?',
      'email bob',
      'refund order',
    ])
      expect(JSON.stringify(here)).toContain(words)
    for (const words of ['question', 'description of order', 'key', 'reason', 'decider', 'is upset'])
      expect(JSON.stringify(board.cards('home'))).toContain(`${SECRET} ${words}`)
  })
})

test('in Chat a shared thread gets nothing for operators, though an operator wrote last', async () => {
  const world = await startChatDesk({ config: NOTES })
  const { thread } = await world.say('staff', { by: BOB })
  const question = await world.posted(`${SECRET} question`)
  await world.deliver(clickEvent(question, 'A)'))
  await world.say('email bob', { thread, by: BOB })
  const undo = await world.posted('Press the button')
  const late = clickEvent(undo, 'Go ahead')
  await world.deliver(clickEvent(undo, 'Cancel'))
  await world.deliver(late)
  await world.posted('That was not taken. Not run: it was turned down.')
  await world.say('save:{"title":"fraud check"}', { thread })
  await world.say('fail', { thread })
  await world.posted('Something went wrong')
  await world.say('refund order', { thread })
  await world.deliver(
    clickEvent(
      await world.until(() => world.google.posts.find((post) => shown(post).includes('Approval needed')), 2000),
      'Approve',
    ),
  )
  await world.posted('Approved by Ann')
  await world.posted('Processing refund order')
  const inThread = world.google.posts.filter((post) => post.thread.name === thread.name)
  expect(JSON.stringify(inThread)).not.toMatch(/SECRET|fraud|Ann/)
  expect(question.name).toMatch(/^spaces\/ops/)
})

test("an operator's direct conversation gets all but internal notes", async () => {
  const world = await startBoardDesk({ config: NOTES })
  for (const text of ['fail', 'save:{"title":"Audit"}', 'email bob']) await world.say(text, ANN, DIRECT)
  await world.runtime.send(await world.session(), { text: 'between us', internal: true }, ANNIKA)
  await world.clock.advance('1m')
  expect(world.board.texts('dm')).toEqual([`The agent failed: ${SECRET} cause`, expect.stringContaining('"Audit"')])
  expect(world.board.cards('dm')[0].text).toContain(`${SECRET} description of bob`)
})

test.each([
  ['their direct conversation', 'dm', DIRECT, true],
  ['a shared thread', 'shared', {}, false],
])("a person's note and its addendum in %s", async (_, to, where, isPosted) => {
  const world = await startBoardDesk({ config: NOTES })
  await world.say('save:{"title":"Renew the passport","next_check_in":"2030-01-02"}', PAT, where)
  const id = await world.session()
  await world.clock.advance('2d')
  await world.say('hello', PAT, where)
  expect((await world.view(id)).turns.at(-1).addendaText).toContain('passport')
  expect(world.board.texts(to).filter((text) => text.includes('passport'))).toHaveLength(isPosted ? 2 : 0)
})

describe('a question', () => {
  test('reaches its participant in a shared thread, where its card then says only who answered', async () => {
    const { board, did, ...world } = await startBoardDesk()
    await world.say('ask colour')
    const [card] = board.cards()
    expect(await board.press(card, 'A)', { ...PAT, id: 'c2' })).toMatchObject({ taken: false })
    for (const _ of [1, 2]) expect(await board.press(card, 'B)', PAT)).toEqual({ taken: true })
    await world.clock.advance('5m')
    expect(did.answers).toMatchObject([{ label: 'Blue', by: 'pat' }])
    expect([board.cards().at(-1).note, board.cards('home')]).toEqual(['Answered by pat.', []])
  })

  test('goes to the second of two people with one name, whose repeated press counts once', async () => {
    const { board, did, ...world } = await startBoardDesk()
    const other = { ...PAT, id: 'c2' }
    await world.say('hello')
    await world.say('ask colour', other)
    const [card] = board.cards()
    for (const _ of [1, 2]) expect(await board.press(card, 'B)', other)).toEqual({ taken: true })
    expect(await board.press(card, 'B)', PAT)).toMatchObject({ taken: false })
    await world.clock.advance('10s')
    expect(did.answers).toMatchObject([{ by: 'pat (2)' }])
  })

  test.each([
    [
      'a participant who is not in the thread',
      (world, id) => world.runtime.send(id, { text: 'ask it' }, { ...PAT, id: 'c2' }),
    ],
    ['an operator in a thread with a participant', (world) => world.say('ask it', ANN)],
  ])('to %s stays out of it', async (_, ask) => {
    const world = await startBoardDesk()
    await world.say('hello')
    await ask(world, await world.session())
    await world.clock.advance('3m')
    expect([world.board.cards(), world.board.cards('home')]).toMatchObject([[], [{ text: 'Which it?' }]])
  })

  test('to operators goes to their home at once, or without one to a file', async () => {
    const world = await startBoardDesk()
    await world.say('staff')
    expect(world.board.cards('home')).toMatchObject([{ text: `${SECRET} question` }])
    expect([world.board.texts(), world.board.cards()]).toEqual([['I have asked a member of staff.'], []])
    const homeless = await startBoardDesk({ channel: { home: undefined } })
    await homeless.say('staff')
    await homeless.until(() => homeless.files(/^pending/).length === 1, 0)
    expect(homeless.board.cards()).toEqual([])
  })
})

describe('an approval card', () => {
  const said = (card) => card.details.filter(({ label }) => label === 'Said since').map(({ text }) => text)

  test('shows what the participant has said since, and gives way to the one that replaces it', async () => {
    const { board, ...world } = await startBoardDesk({ config: { questions: { approvalsAfter: '15s' } } })
    await world.say('refund 10')
    await world.say('any update?')
    expect(board.cards('home').map(said)).toEqual([['pat: any update?']])
    await world.say('hello?')
    expect(said(board.cards('home').at(-1))).toEqual(['pat: any update?', 'pat: hello?'])
    await world.say('refund 20')
    await world.clock.advance('10s')
    const [replaced, next] = board.cards('home').slice(-2)
    expect([replaced.settled, replaced.note]).toEqual([true, 'Not run: a new message changed the plan.'])
    expect([next.text, said(next)]).toEqual([`${SECRET} description of 20`, []])
    expect(await board.press(board.cards('home')[0], 'Approve', ANN)).toMatchObject({ taken: false })
    await board.press(next, 'Approve', ANN)
    await world.clock.advance('10s')
    expect(world.did.effects).toEqual(['20'])
  })

  test('in Chat keeps its Approve button however much is said, and shows it as text', async () => {
    const world = await startChatDesk({ config: { questions: { approvalsAfter: '0s' } } })
    const { thread } = await world.say('refund 10', { by: BOB })
    const card = await world.posted('Approval needed')
    for (let count = 1; count <= 7; count++) await world.say(`<b>${count} ${'&'.repeat(9000)}`, { thread, by: BOB })
    await world.until(() => shown(card).includes('&lt;b&gt;7'))
    expect(shown(card)).toContain('The console has 2 more before these.')
    expect(buttonsOf(card).map(({ text }) => text)).toEqual(['Approve', 'Reject'])
    await world.deliver(clickEvent(card, 'Approve', { by: CHAT_ANN }))
    await world.until(() => world.did.effects.length === 1)
  })
})

test('what a version without audiences left in the outbox goes out, each thread with what it may read', async () => {
  const { nowMs, appends, records } = JSON.parse(readFileSync(new URL('released-outbox.json', import.meta.url), 'utf8'))
  const store = memoryStore()
  await store.append(appends)
  await store.putRecords(records)
  const { board, ...world } = await startBoardDesk({ store, clock: virtualClock(nowMs) })
  await world.clock.advance('10s')
  const byThread = (to) => JSON.stringify(board.writes.filter((write) => write.to === to))
  expect(byThread('shown')).toContain('Not run: it was turned down.')
  expect(byThread('undo')).toContain('Okay, I plan to: take a step on your request.')
  expect(byThread('approval')).toContain("This needs an operator's approval: take a step on your request")
  expect(byThread('question')).toMatch(/Received #1.*Something went wrong.*Heard: hello.*Which colour\?/)
  for (const to of ['shown', 'undo', 'approval', 'question']) expect(byThread(to)).not.toContain(SECRET)
  expect(byThread('dm')).toContain(`${SECRET} cause`)
  expect(await board.press(board.cards('question')[0], 'A)', { name: 'pat', role: 'participant' })).toEqual({
    taken: true,
  })
  await world.clock.advance('3m')
  expect(byThread('home')).toContain(`${SECRET} description of order`)
  expect(await store.records('outbox')).toEqual([])
})
