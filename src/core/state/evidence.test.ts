import { expect, test } from 'vitest'
import { CUSTOMER, chatWith, SESSION } from '../../../test/agents/support.ts'
import { remarkAfter } from '../../agents/adapters/remarks.ts'
import { historyOf } from '../../view/history.ts'
import { transcriptMarkdown } from '../../view/markdown/transcript.ts'
import { emptyView, reduceView } from '../../view/reduce.ts'
import { citing, MOST_EVIDENCE } from './evidence.ts'

/** A number is how many looks to take. */
const looking = () =>
  chatWith({
    name: 'looking',
    tools: {
      look: { gate: 'none', describe: ({ at }) => `look at ${at}`, run: () => 'fine' },
      hang: { gate: 'none', run: () => new Promise(() => {}) },
    },
    step(step) {
      for (let at = 1; at <= Number(step.text); at++) step.propose('look', { at })
      if (step.text === 'long') step.propose('look', { at: 'x'.repeat(5000) })
      if (step.text === 'hang') step.propose('hang')
      if (step.text === 'ask') step.ask({ text: 'Is it up?' })
    },
  })

test('a view of any size lists all that can be cited, and keeps it up from events', async () => {
  const { say, runtime } = await looking()
  for (const text of ['25', 'ask', 'hello']) await say(text)
  const before = await runtime.view(SESSION, { turns: 1 })
  expect([before.actions.length, before.citable?.latest.length]).toEqual([0, 25])
  await runtime.answer(SESSION, before.questions[0].id, { text: 'No' })
  await say('long')
  const { citable } = reduceView(before, await runtime.log(SESSION, { after: before.seq }))
  expect(citable).toEqual((await runtime.view(SESSION)).citable)
  expect(citable?.latest.slice(25)).toMatchObject([
    { description: 'Is it up?', answer: 'No', by: 'operator' },
    { description: `look at ${'x'.repeat(392)}…` },
  ])
})

test('a participant gets no such list, and builds none from their events', async () => {
  const { sayAs, runtime } = await looking()
  await sayAs(CUSTOMER, '2')
  expect((await runtime.view(SESSION, {}, CUSTOMER)).citable).toBeNull()
  expect(reduceView(emptyView(SESSION), await runtime.log(SESSION, {}, CUSTOMER)).citable).toBeNull()
})

test('a verdict rests on exactly what it names, and counts the rest', async () => {
  const { say, runtime, view } = await looking()
  for (const text of ['2', 'ask']) await say(text)
  const { actions, questions } = await view()
  const conclude = (ids: object) => runtime.conclude(SESSION, { outcome: 'fixed', ...ids })
  await expect(conclude({ questionIds: [questions[0].id] })).rejects.toThrow('is not an answered question')
  await runtime.answer(SESSION, questions[0].id, { text: 'Yes' })
  await expect(conclude({ actionIds: [questions[0].id] })).rejects.toThrow('is not an action that ran')
  await conclude({ actionIds: [actions[1].id] })
  expect((await view()).verdict).toMatchObject({ evidence: [{ description: 'look at 2' }], uncitedCount: 2 })
})

test('past the bound, all that was shown can be cited, even if concluding cuts an action off', async () => {
  const { say, send, runtime, view } = await looking()
  for (let looks = 0; looks <= MOST_EVIDENCE; looks += 15) await say('15')
  await send('hang')
  await expect.poll(async () => (await view()).actions.at(-1)).toMatchObject({ tool: 'hang', state: 'running' })
  const { latest = [], earlierCount } = (await view()).citable ?? {}
  expect([latest.length, earlierCount]).toEqual([200, 10])
  await runtime.conclude(SESSION, { outcome: 'fixed', ...citing(latest) })
  expect((await view()).verdict?.evidence).toEqual(latest)
  expect(transcriptMarkdown(await view())).toContain('11 other results of this session are not cited.')
})

test.each([
  ['conclude', 'The session was concluded.'],
  ['end', 'The session was ended.'],
  ['restart', 'The session was restarted.'],
] as const)('%s is the cause of what it cuts short, and not a stop', async (control, cause) => {
  const { send, runtime, view, actions } = await looking()
  await send('hang')
  await actions('running')
  await (control === 'conclude' ? runtime.conclude(SESSION, { outcome: 'fixed' }) : runtime[control](SESSION))
  if (control === 'conclude') await runtime.reopen(SESSION)
  const after = await view()
  expect(after).toMatchObject({ needsYou: false, turns: [{ state: 'stopped', cause }] })
  expect(after.actions[0].reason).toContain(cause)
  expect(historyOf(after).map(remarkAfter).join('')).toBe(
    `[Your work ended here. ${cause} Do not go on with the above unless you are asked.]`,
  )
})
