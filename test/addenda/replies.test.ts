import { expect, test } from 'vitest'
import { addendaQuality, rateAddendum, utility, validateReply } from '../../src/addenda/index.ts'
import { testServer } from '../support/server.ts'
import { DRAFT, talk } from './support.ts'

const ann = { name: 'ann', role: 'participant' } as const
const bob = { name: 'bob', role: 'participant' } as const

test('a deadline from Monday comes up on Wednesday, and never again once it is met', async () => {
  const chat = await talk()
  const monday = await chat.say(DRAFT)
  expect(monday.addenda).toEqual([])
  await chat.clock.advance('2d')
  const wednesday = await chat.say('What is the capital of Peru?', 'Lima.')
  expect(wednesday.text).toBe(
    'Lima.\n\n──────────────\n➕\n\n🗓️ On Monday you said: “The draft is due on Friday.” That is in 2 days. ' +
      'If it is not finished yet, I can help you plan what is left.',
  )
  expect(validateReply(wednesday.text)).toEqual([])
  const [addendum] = wednesday.addenda
  expect(addendum.utility).toBe(utility(addendum.scores))
  expect(addendum.sources).toMatchObject([{ kind: 'message', id: monday.messageIds[0], quote: DRAFT }])

  await chat.say('Sent it!')
  await chat.restart()
  expect(await chat.chatter(12, '8h')).toEqual([])
})

test.each([false, true])(
  'no nagging: ignored backs off and ends; done and dismissed stay away (restarts: %s)',
  async (restarts) => {
    const chat = await talk()
    await chat.say('Remind me to call the plumber. I need to pay the invoice. Remind me to renew my passport.')
    await chat.say('I paid the invoice.')
    const [first] = (await chat.runtime.view('s')).turns.flatMap(({ addenda }) => addenda)
    expect(first.text).toContain('plumber')
    await rateAddendum(chat.runtime, 's', first.id, { rating: 'dismissed' })
    await chat.say('I still need to call the plumber.')

    for (let round = 0; round < 8; round++) {
      await chat.chatter(10)
      if (restarts) await chat.restart()
    }
    const shown = (await chat.runtime.view('s')).turns
      .flatMap(({ addenda, number }) => addenda.map((addendum) => ({ ...addendum, turn: number })))
      .filter(({ id }) => id !== first.id)
    expect(shown.map(({ topic }) => topic.terms)).toEqual([['passport'], ['passport'], ['passport']])
    const [a, b, c] = shown.map(({ turn }) => turn)
    expect(c - b).toBeGreaterThan(b - a)
  },
)

test('a dismissal outlasts the window, and a topic does not', async () => {
  const chat = await talk({ addenda: { window: 4, spacing: 0 } })
  await chat.say('I need to renew my passport.')
  const [shown] = await chat.chatter(1)
  await rateAddendum(chat.runtime, 's', shown.id, { rating: 'dismissed' })
  await chat.say('I need to pay the invoice.')
  for (let turn = 0; turn < 5; turn++) await chat.say('As JSON, please', '{"a":1}')
  await chat.restart()
  await chat.say('I need to renew my passport.')
  expect(await chat.chatter(3, '1h')).toEqual([])
})

test("one person's topics never reach another, who cannot rate them either", async () => {
  const chat = await talk()
  await chat.runtime.create({ id: 's' })
  await chat.say('I need to book the biopsy.', 'Noted.', ann)
  expect((await chat.say('Hello', 'Hi.', bob)).addenda).toEqual([])
  const [addendum] = (await chat.say('Hello', 'Hi.', ann)).addenda
  expect(addendum).toMatchObject({ to: 'ann', sticker: '💊' })
  await expect(rateAddendum(chat.runtime, 's', addendum.id, { rating: 'done' }, bob)).rejects.toThrow(
    'no such addendum',
  )
})

test('none on data, on a reply that is about the topic, or when switched off; the topic waits', async () => {
  const chat = await talk()
  await chat.say(DRAFT)
  expect((await chat.say('JSON, please', '{"a":1}')).text).toBe('{"a":1}')
  expect((await chat.say('And now?', 'Your draft is due on Friday.')).addenda).toEqual([])
  await chat.runtime.update('s', { addenda: false })
  expect(await chat.chatter(2)).toEqual([])
  await chat.runtime.update('s', { addenda: true })
  expect(await chat.chatter(1)).toHaveLength(1)
})

test("a failed turn gets none, and the agent's history holds those that were shown", async () => {
  const histories: string[] = []
  const chat = await talk({
    agent: {
      name: 'moody',
      async step(step) {
        histories.push(JSON.stringify(await step.history()))
        step.write('Well.')
        if (step.text === 'fail') throw new Error('broken')
      },
    },
  })
  await chat.say(DRAFT)
  expect(await chat.say('fail')).toMatchObject({ state: 'failed', addenda: [] })
  await chat.chatter(2)
  expect(histories.at(-1)).toContain('➕')
})

test('a huge message or reply costs at most the addendum, and the operator learns why', async () => {
  const chat = await talk()
  expect(await chat.say(`${DRAFT}\n\n${'word '.repeat(52_000)}`)).toMatchObject({ state: 'done' })
  expect(chat.problems()).toEqual([expect.stringContaining('very long')])
  expect(await chat.say('Go on', 'word '.repeat(52_000))).toMatchObject({ state: 'done', addenda: [] })
  expect(await chat.chatter(1, '11m')).toHaveLength(1)
  expect(chat.problems()).toEqual([])
})

test('a deleted session leaves no topic and no figure behind', async () => {
  const chat = await talk()
  await chat.say(DRAFT)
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
  const agent = { name: 'asker', step: (step) => step.write(step.text === 'ask' ? 'Which one?' : 'Fine.') }
  const { request, runtime } = await testServer({ agent, config: { addenda: { enabled: true } } })
  for (const text of ['I need to renew my passport.', 'hello', 'ask', 'save:{"title":"Tax return"}']) {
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

test('of many lines only the first are read, and a reply of many gets no addenda', async () => {
  const tables = '|a|b|\n|-|-|\n|1|2|\n\n'.repeat(150)
  const chat = await talk()
  await chat.say(`${tables}${DRAFT}`)
  await chat.clock.advance('2d')
  expect((await chat.say('What is the capital of Peru?', 'Lima.')).addenda).toEqual([])

  const other = await talk()
  await other.say(`${DRAFT}\n\n${tables}`)
  await other.clock.advance('2d')
  expect((await other.say('Tabulate it.', `${tables}That is all.`)).addenda).toEqual([])
  expect((await other.say('What is the capital of Peru?', 'Lima.')).addenda).toHaveLength(1)
})
