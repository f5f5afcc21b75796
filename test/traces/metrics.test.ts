import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import type { Step } from '../../src/index.ts'
import { memoryStore, type ScriptedStep, scriptedAgent, virtualClock } from '../../src/testing/index.ts'
import { testServer } from '../support/server.ts'

const PAGE = readFileSync(new URL('../../docs/observability.md', import.meta.url), 'utf8')

function desk(script: (clock: ReturnType<typeof virtualClock>) => ScriptedStep[]) {
  const clock = virtualClock()
  const agent = scriptedAgent(script(clock), { tools: { refund: { gate: 'approve', run() {} } } })
  const parts = { agent, clock, store: memoryStore(), config: { batch: { window: '2s' } } }
  async function start() {
    const { runtime, url, token, close } = await testServer(parts)
    const scrape = async () =>
      (await fetch(`${url}/v1/metrics`, { headers: { authorization: `Bearer ${token}` } })).text()
    /** The count and the seconds of each histogram that has any. */
    async function waits() {
      const pairs = (await scrape()).matchAll(/_wait_seconds_sum\{\w+="(\w+)"\} (\S+)\n\S+ ([1-9]\d*)/g)
      return Object.fromEntries([...pairs].map(([, label, sum, count]) => [label, [Number(count), Number(sum)]]))
    }
    return { runtime, close, scrape, waits }
  }
  return { clock, start }
}

const propose = (step: Step) => step.propose('refund', {})

test('a person’s wait runs from their first message, and a thought is not yet a word', async () => {
  const { clock, start } = desk((clock) => [
    async (step) => {
      step.think('Hm.')
      for (const words of ['One.', 'Two.']) await clock.sleep('3s').then(() => step.write(words))
    },
  ])
  const { runtime, waits, scrape } = await start()
  for (const text of ['Hello.', 'Are you there?']) await runtime.send('s', { text }).then(() => clock.advance('1s'))
  await clock.advance('1m')

  expect(await waits()).toEqual({ first_words: [1, 6.2], reply_end: [1, 9] })
  const text = await scrape()
  for (const [bound, count] of Object.entries({ 5: 0, 10: 1, 3600: 1, '+Inf': 1 }))
    expect(text).toContain(`\nturnwise_person_wait_seconds_bucket{le="${bound}",until="reply_end"} ${count}\n`)
  const names = (lines: string, pattern: RegExp) => [...lines.matchAll(pattern)].map(([, name]) => name).sort()
  expect(names(PAGE, /^\| `(turnwise_\w+)`/gm)).toEqual(names(text, /^# TYPE (turnwise_\w+)/gm))
})

test.each([
  ['silent', propose, { first_words: [1, 3600] }],
  ['has spoken', (step: Step) => [step.write('One moment.'), propose(step)], {}],
])('a wait across a restart is counted whole and once, if the agent is %s before it', async (_, step, firstWords) => {
  const { clock, start } = desk(() => [step, 'Done.'])
  const first = await start()
  await first.runtime.send('s', { text: 'A refund.', now: true })
  await clock.settle()
  await first.close()
  await clock.advance('1h')
  const { runtime, waits } = await start()
  await runtime.approve('s', (await runtime.view('s')).actions[0]?.id ?? '')
  await clock.settle()
  expect(await waits()).toEqual({ ...firstWords, reply_end: [1, 3600], approval: [1, 3600] })
})

test('the agent’s waits count however they end, and a wake or a stopped turn is nobody’s reply', async () => {
  const { clock, start } = desk(() => [
    (step) => step.ask({ text: 'Which?', deadline: '10s' }),
    (step) => step.requestTakeOver(),
    propose,
  ])
  const { runtime, waits } = await start()
  await runtime.create({ id: 's' })
  await runtime.wake('s', { note: 'Ask.', in: '1m' })
  await clock.advance('2m')
  expect(await waits()).toEqual({ question: [1, 10] })

  await runtime.answer('s', (await runtime.view('s')).questions[0]?.id ?? '', { text: 'Late.' })
  await clock.advance('20s')
  await runtime.giveBack('s')
  await runtime.send('s', { text: 'A refund.', now: true })
  await clock.advance('30s')
  await runtime.stop('s')
  expect(await waits()).toEqual({ question: [1, 10], person: [1, 20], approval: [1, 30], reply_end: [1, 0] })
})
