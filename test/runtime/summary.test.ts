import { expect, test } from 'vitest'
import { type Agent, createRuntime, type Step, type Summarizer } from '../../src/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { transcriptMarkdown } from '../../src/view/markdown/transcript.ts'
import { simulatedProcess } from '../support/process.ts'
import { testRuntime } from '../support/runtime.ts'

const CUSTOMER = { name: 'ann', role: 'participant' } as const
/** Three of these fill the room that the summarizer below names. */
const page = (word: string) => `${word} ${'.'.repeat(800)}`

const firstWords: Summarizer['write'] = ({ earlier = 'Said:', history }) =>
  [earlier, ...history.flatMap((entry) => (entry.type === 'message' ? entry.text.split(' ', 1) : []))].join(' ')

async function conversation(write: Summarizer['write'], act: (step: Step) => void = () => {}) {
  const clock = virtualClock()
  const store = memoryStore()
  const seen: { summary?: string; turns: number[] }[] = []
  const agent: Agent = {
    name: 'remembering',
    summarizer: { historyTokens: 1000, write: (job) => clock.sleep('10s').then(() => write(job)) },
    tools: { pay: { gate: 'none', describe: () => 'pay the invoice', run: () => new Promise(() => {}) } },
    async step(step) {
      const history = await step.history()
      seen.push({ summary: step.summary?.text, turns: [...new Set(history.flatMap(({ turn }) => turn ?? []))] })
      step.write('Yes.')
      act(step)
    },
  }
  const first = simulatedProcess(clock, store)
  const chat = {
    clock,
    seen,
    runtime: await createRuntime({ agent, store: first.store, clock: first.clock }),
    async say(...texts: string[]) {
      for (const text of texts) {
        await chat.runtime.send('s', { text, now: true })
        await clock.advance('1s')
      }
    },
    async crash() {
      first.kill()
      chat.runtime = await createRuntime({ agent, store, clock })
    },
  }
  return chat
}

test('no turn waits for a summary, and later steps get it in place of the turns that it covers', async () => {
  const { say, seen, clock, runtime } = await conversation(firstWords)
  await say(page('one'), page('two'), page('three'), 'meanwhile')
  expect(seen.at(-1)).toEqual({ summary: undefined, turns: [1, 2, 3, 4] })
  expect((await runtime.view('s')).status).toBe('awaiting_operator')
  await clock.advance('10s')
  await say('later')
  expect(seen.at(-1)).toEqual({ summary: 'Said: one two', turns: [3, 4, 5] })
})

test('operators can read it, and participants cannot', async () => {
  const { say, clock, runtime } = await conversation(() => 'A private remark.')
  await say(page('one'), page('two'), page('three'))
  await clock.advance('10s')
  expect((await runtime.view('s')).summary).toMatchObject({ text: 'A private remark.', throughTurn: 2 })
  expect(transcriptMarkdown(await runtime.view('s'))).toContain('A private remark.')
  const theirs = [await runtime.view('s', {}, CUSTOMER), await runtime.log('s', {}, CUSTOMER)]
  expect(JSON.stringify(theirs)).not.toContain('private')
})

test.each(['1s', '20s'])('a crash %s after it was begun does not lose it', async (after) => {
  const chat = await conversation(firstWords)
  await chat.say(page('one'), page('two'), page('three'))
  await chat.clock.advance(after)
  await chat.crash()
  await chat.clock.advance('20s')
  await chat.say('later')
  expect(chat.seen.at(-1)).toEqual({ summary: 'Said: one two', turns: [3, 4] })
})

test('while it fails, turns go on, operators are told, and it is tried less and less often', async () => {
  const tries: number[] = []
  const { say, seen, clock, runtime } = await conversation((job) => {
    if (tries.push(seen.length) <= 3) throw new Error('The model is down.')
    return firstWords(job)
  })
  for (let turn = 1; turn <= 10; turn++) {
    await say(page(String(turn)))
    await clock.advance('10s')
    if (turn === 9) expect(runtime.problems()).toMatchObject([{ message: expect.stringContaining('is down') }])
  }
  expect(tries).toEqual([3, 4, 6, 10])
  expect(runtime.problems()).toEqual([])
  expect((await runtime.view('s')).summary?.text).toBe('Said: 1 2 3 4 5 6 7 8 9')
})

test('what may have taken effect, and what is open, survive a summarizer that leaves them out', async () => {
  const chat = await conversation(
    () => 'Nothing much.',
    (step) => {
      if (step.text === 'ask') step.ask({ text: 'Which account?', options: ['Mine', 'Yours'] })
      if (step.text === 'pay') step.propose('pay')
    },
  )
  await chat.say('ask', 'pay')
  await chat.crash()
  for (let round = 0; round < 3; round++) {
    await chat.say(page('one'), page('two'), page('three'))
    await chat.clock.advance('10s')
  }
  await chat.say('well?')
  expect(chat.seen.at(-1)?.summary).toMatch(
    /may have taken effect: "pay the invoice"\n.*awaits its answer: "Which account/,
  )
})

test('short turns are summarized before they leave the window', async () => {
  const agent: Agent = { name: 'brief', summarizer: { write: firstWords }, step: (step) => step.write('Yes.') }
  const { runtime, clock } = await testRuntime({ agent })
  for (let turn = 1; turn < 200; turn++) await runtime.send('s', { text: 'hi', now: true }).then(() => clock.settle())
  expect((await runtime.view('s')).summary?.throughTurn).toBeGreaterThan(100)
})
