import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Channel } from '../channels/channel.ts'
import type { Agent } from '../runtime/agent.ts'
import type { Runtime } from '../runtime/runtime.ts'
import { assemble } from '../setup/assemble.ts'
import { memoryStore } from '../stores/memory.ts'
import type { QuestionView } from '../view/types.ts'
import type { TestFunction } from './store-conformance.ts'
import { virtualClock } from './virtual-clock.ts'

/** A channel, and the other side of it: a mock of its service, or the real one. */
export interface ChannelUnderTest {
  channel: Channel
  /** The text of each message that the service shows now, cards included, oldest first. */
  shown(): Promise<string[]> | string[]
  /** As an operator, replies with this text to the latest card. Needed if the channel has a `home`. */
  answer?(text: string): Promise<unknown> | unknown
  /** As an operator, writes to the agent, always in one conversation. The same `id` again is a redelivery. */
  say?(id: string, text: string): Promise<unknown> | unknown
  close?(): Promise<unknown> | unknown
}

interface Trial extends ChannelUnderTest {
  runtime: Runtime
  /** Lets time pass until `probe` gives something truthy. */
  until(what: string, probe: () => unknown): Promise<void>
  count(text: string): Promise<number>
}

const STEP_MS = 200
const PATIENCE_MS = 60_000
const LONG_REPLY = Array.from({ length: 1500 }, (_, index) => `Paragraph number${index}end, of a long reply.`)

const agent: Agent = {
  name: 'conformance',
  step(step) {
    if (step.text === 'ask') step.ask({ text: 'Which shelf?', options: ['Upper', 'Lower'] })
    else if (step.text === 'long') step.write(LONG_REPLY.join('\n\n'))
    else if (step.text !== '') step.write(`Heard ${step.text.split('\n').join(' and ')}.`)
  },
}

async function ask({ runtime, until }: Trial): Promise<() => Promise<QuestionView | undefined>> {
  await runtime.send('asking', { text: 'ask', now: true })
  await until('the question to be confirmed', async () => (await firstQuestion(runtime))?.sent)
  return () => firstQuestion(runtime)
}

const firstQuestion = async (runtime: Runtime): Promise<QuestionView | undefined> =>
  (await runtime.view('asking')).questions[0]

const QUESTION_CHECKS: Record<string, (trial: Trial) => Promise<void>> = {
  async 'shows a question once, with its options, though it is sent twice'(trial) {
    await ask(trial)
    assert.deepEqual([await trial.count('Which shelf?'), await trial.count('Lower')], [1, 1])
  },
  async 'brings a reply back as the answer'(trial) {
    const question = await ask(trial)
    assert.ok(trial.answer, 'A channel with a home needs `answer`.')
    await trial.answer('b, by the door')
    await trial.until('the answer', async () => (await question())?.answer)
    const { choice, text, via } = (await question())?.answer ?? {}
    assert.deepEqual({ choice, text, via }, { choice: 'B', text: 'by the door', via: trial.channel.name })
  },
  async 'changes what it shows when the question is answered elsewhere'(trial) {
    const question = await ask(trial)
    const before = String(await trial.shown())
    await trial.runtime.answer('asking', (await question())?.id ?? '', { choice: 'A' })
    await trial.until('the card to change', async () => String(await trial.shown()) !== before)
  },
}

const CONVERSATION_CHECKS: Record<string, (trial: Trial) => Promise<void>> = {
  async 'gives a burst one reply, and counts a redelivery once'({ say, until, count, runtime }) {
    for (const [id = '', text = ''] of [
      ['m1', 'one'],
      ['m1', 'one'],
      ['m2', 'two'],
    ])
      await say?.(id, text)
    await until('the reply', () => count('Heard one and two.'))
    assert.equal(await count('Heard'), 1)
    assert.equal((await runtime.list()).sessions.length, 1)
  },
  async 'delivers a long reply whole, in order and once'({ say, until, count, shown }) {
    await say?.('m1', 'long')
    await until('the end of the reply', () => count(`number${LONG_REPLY.length - 1}end`))
    const numbers = [...String(await shown()).matchAll(/number(\d+)end/g)].map(([, number]) => Number(number))
    assert.deepEqual(numbers, [...LONG_REPLY.keys()])
  },
}

/** As if each confirmation were lost once, which is what a crash after sending looks like. */
function forgetful(channel: Channel): Channel {
  const sent = new Set<string>()
  const send: Channel['send'] = async (post, signal) => {
    const posted = await channel.send(post, signal)
    if (sent.has(post.key)) return posted
    sent.add(post.key)
    throw new Error('The confirmation was lost.')
  }
  return new Proxy(channel, {
    get(target, name) {
      const value: unknown = name === 'send' ? send : Reflect.get(target, name)
      return typeof value === 'function' ? value.bind(target) : value
    },
  })
}

async function run(subject: ChannelUnderTest, check: (trial: Trial) => Promise<void>): Promise<void> {
  const clock = virtualClock(Date.now())
  const config = { questions: { activeHours: 'always', heartbeat: '5s' }, batch: { window: '30s', adaptive: false } }
  const runtime = await assemble({ agent, store: memoryStore(), clock, config, channels: [forgetful(subject.channel)] })
  async function until(what: string, probe: () => unknown): Promise<void> {
    for (const endMs = Date.now() + PATIENCE_MS; !(await probe()); await sleep(1)) {
      assert.ok(Date.now() < endMs, `Waited in vain for ${what}. ${JSON.stringify(runtime.problems())}`)
      await clock.advance(STEP_MS)
    }
  }
  const count = async (text: string): Promise<number> =>
    (await subject.shown()).filter((shown) => shown.includes(text)).length
  try {
    await check({ ...subject, runtime, until, count })
  } finally {
    await runtime.close()
    await subject.close?.()
  }
}

/** Checks a channel inside a real runtime. `open` gives a new one, with an empty service, for each test. */
export function describeChannel(
  test: TestFunction,
  open: () => Promise<ChannelUnderTest> | ChannelUnderTest,
  { questions = true, conversations = true } = {},
): void {
  const checks = { ...(questions && QUESTION_CHECKS), ...(conversations && CONVERSATION_CHECKS) }
  for (const [name, check] of Object.entries(checks)) test(`the channel ${name}`, async () => run(await open(), check))
}
