import { expect, test } from 'vitest'
import { addendaQuality, rateAddendum, utility, validateReply } from '../../src/addenda/index.ts'
import { testServer } from '../support/server.ts'
import { DRAFT, finding, modelNaming, SCORES, talk } from './support.ts'

const ann = { name: 'ann', role: 'participant' } as const
const bob = { name: 'bob', role: 'participant' } as const

const withDraft = async (fields: object = {}, addenda = {}) => {
  const model = modelNaming(finding(fields))
  const chat = await talk({ consult: model.consult, addenda })
  return { model, chat, first: await chat.say(DRAFT) }
}

test('what a model names is scored, placed and traced to the words that it rests on', async () => {
  const { chat, model, first } = await withDraft({ quote: 'the draft is due on friday' })
  expect(model.questions).toEqual([])
  await chat.clock.advance('2d')
  const turn = await chat.say('What is the capital of Peru?', 'Lima.')
  expect(turn.text).toBe('Lima.\n\n──────────────\n➕\n\n🗓️ Your draft is due on Friday. An outline today would help.')
  expect(validateReply(turn.text)).toEqual([])
  expect(turn.addenda).toMatchObject([
    { scores: SCORES, utility: utility(SCORES), sources: [{ kind: 'message', id: first.messageIds[0], quote: DRAFT }] },
  ])
})

test('without a model, talk alone gives no addendum', async () => {
  const chat = await talk()
  await chat.say(`Remind me: ${DRAFT}`)
  expect(await chat.chatter(3, '1d')).toEqual([])
})

test.each([
  ['a low utility', { scores: { ...SCORES, recency: 0.4 } }],
  ['a topic that the reply covers', { scores: { ...SCORES, redundancy: 0.61 } }],
  ['words that nobody said', { quote: 'I owe Bob money.' }],
  ['words of this very turn', { quote: 'capital of Peru' }],
  ['a note that does not exist', { quote: null, note: 'tax' }],
  ['a question at the end', { text: 'The draft is open. Shall we start?' }],
  ['seven sentences', { text: 'One. Two. Three. Four. Five. Six. Seven.' }],
])('%s gives no addendum', async (_, fields) => {
  const { chat, model } = await withDraft(fields)
  expect((await chat.say('What is the capital of Peru?')).addenda).toEqual([])
  expect([model.questions.length, chat.problems()]).toEqual([1, []])
})

test('a second comes only beside a strong first, and one topic never twice', async () => {
  const other = finding({ topic: 'Rent', quote: 'The rent is late', text: 'Das ist noch offen. Zahl heute die Miete.' })
  for (const [open, count] of [
    [[finding(), other], 2],
    [[finding({ scores: { ...SCORES, action: 0.7 } }), { ...other, scores: { ...SCORES, action: 0 } }], 1],
    [[finding(), { ...other, quote: DRAFT }], 1],
  ] as const) {
    const chat = await talk({ consult: modelNaming(...open).consult })
    await chat.say(`${DRAFT} The rent is late.`)
    expect(await chat.chatter(1)).toHaveLength(count)
  }
})

test('the model is not asked where spacing forbids an addendum, until eight hours have passed', async () => {
  const { chat, model } = await withDraft()
  const calls = []
  for (const gap of ['1m', '1m', '1m', '1m', '1d', '1m', '8h']) {
    await chat.chatter(1, gap)
    calls.push(model.questions.length)
  }
  expect(calls).toEqual([1, 1, 1, 2, 3, 3, 4])
})

test('a topic that a model keeps naming rests longer each time and ends, across restarts and under any name', async () => {
  const { chat, model } = await withDraft()
  const days = []
  for (let day = 1; day <= 12; day++) {
    model.answer = JSON.stringify({ open: [finding({ topic: `Draft ${day}`, quote: DRAFT.slice(0, 16 + day) })] })
    if ((await chat.chatter(1, '1d')).length > 0) days.push(day)
    await chat.restart()
  }
  expect(days).toEqual([1, 2, 4])
})

test.each(['done', 'dismissed', 'not_useful'] as const)('a topic rated %s stays away', async (rating) => {
  const { chat, model } = await withDraft()
  const [shown] = await chat.chatter(1)
  await rateAddendum(chat.runtime, 's', shown.id, { rating })
  expect(await chat.chatter(3, '2d')).toEqual([])
  expect(model.questions.at(-1)?.prompt).toMatch(/(?:dismissed\n|so ended: )"The draft"/)
})

test('a dismissal outlasts the window', async () => {
  const { chat } = await withDraft({}, { window: 3 })
  const [shown] = await chat.chatter(1)
  await rateAddendum(chat.runtime, 's', shown.id, { rating: 'dismissed' })
  await chat.chatter(4)
  await chat.say(DRAFT)
  expect(await chat.chatter(1, '3d')).toEqual([])
})

test("one person's topics never reach another, who cannot rate them either", async () => {
  const chat = await talk({ consult: modelNaming(finding()).consult })
  await chat.runtime.create({ id: 's' })
  await chat.say('Hello', 'Hi.', bob)
  await chat.say(DRAFT, 'Noted.', ann)
  expect((await chat.say('Hello', 'Hi.', bob)).addenda).toEqual([])
  const [addendum] = (await chat.say('Hello', 'Hi.', ann)).addenda
  expect(addendum).toMatchObject({ to: 'ann' })
  await expect(rateAddendum(chat.runtime, 's', addendum.id, { rating: 'done' }, bob)).rejects.toThrow(
    'no such addendum',
  )
})

test('no call is made for data, for a failed turn, or when switched off', async () => {
  const model = modelNaming(finding())
  const chat = await talk({
    agent: {
      name: 'moody',
      consult: model.consult,
      step(step) {
        step.write(step.text === 'json' ? '{"a":1}' : 'Well.')
        if (step.text === 'fail') throw new Error('broken')
      },
    },
  })
  await chat.say(DRAFT)
  expect((await chat.say('json')).text).toBe('{"a":1}')
  expect(await chat.say('fail')).toMatchObject({ state: 'failed', addenda: [] })
  await chat.runtime.update('s', { addenda: false })
  await chat.chatter(2)
  expect(model.questions).toEqual([])
  await chat.runtime.update('s', { addenda: true })
  expect(await chat.chatter(1)).toHaveLength(1)
})

test('a huge reply costs only its addenda, and the operator learns why', async () => {
  const { chat } = await withDraft()
  expect(await chat.say('Go on', 'word '.repeat(52_000))).toMatchObject({ state: 'done', addenda: [] })
  expect(chat.problems()).toEqual([expect.stringContaining('over 32000 characters')])
  expect((await chat.say('Tabulate it.', `${'|a|b|\n|-|-|\n|1|2|\n\n'.repeat(150)}That is all.`)).addenda).toEqual([])
  expect(await chat.chatter(1, '11m')).toHaveLength(1)
  expect(chat.problems()).toEqual([])
})

test('a deleted session leaves no topic and no figure behind', async () => {
  const { chat } = await withDraft()
  await chat.runtime.delete('s')
  expect((await addendaQuality(chat.runtime)).total.replies).toBe(0)
  expect(await chat.chatter(3)).toEqual([])
})

test('autoTune lowers the thresholds step by step when it is quiet, and no further than 0.15', async () => {
  const chat = await talk({ addenda: { autoTune: true } })
  const offsets = []
  for (let day = 0; day < 7; day++) {
    await chat.chatter(40, '1s')
    await chat.clock.advance('1d')
    await chat.restart()
    offsets.push((await addendaQuality(chat.runtime)).offset)
  }
  expect(offsets).toEqual([-0.03, -0.06, -0.09, -0.12, -0.15, -0.15, -0.15])
  expect((await addendaQuality(chat.runtime)).thresholds).toMatchObject({ first: 0.4, redundancy: 0.6 })
})

test('over HTTP a rating shows in the view and counts once in the quality figures', async () => {
  const agent = {
    name: 'asker',
    consult: modelNaming(finding()).consult,
    step: (step) => step.write(step.text === 'ask' ? 'Which one?' : 'Fine.'),
  }
  const { request, runtime } = await testServer({ agent, config: { addenda: { enabled: true } } })
  for (const text of [DRAFT, 'hello', 'ask', 'save:{"title":"Tax return"}']) {
    await request('POST', '/sessions/s/messages', { text, now: true })
    await runtime.settled('s')
  }
  const rate = async (id: string, rating: string) =>
    (await request('POST', `/sessions/s/addenda/${id}/rate`, { rating })).status
  expect([
    await rate('t2-1', 'not_useful'),
    await rate('t2-1', 'useful'),
    await rate('t2-1', 'great'),
    await rate('t9-1', 'done'),
  ]).toEqual([200, 200, 400, 404])
  expect((await request('GET', '/sessions/s')).body.turns[1].addenda[0].useful).toBe(true)
  const { body } = await request('GET', '/addenda/quality?days=7')
  expect(body.days).toHaveLength(7)
  expect(body.total).toMatchObject({ replies: 3, withAddenda: 1, violations: 1, useful: 1, notUseful: 0 })
  expect((await request('GET', '/sessions/s/notes')).body.notes).toMatchObject([{ topic_id: 'tax-return' }])
  expect((await request('GET', '/addenda/quality?days=0')).status).toBe(400)
})
