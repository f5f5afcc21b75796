import assert from 'node:assert/strict'
import { hasButtons } from '../channels/capabilities.ts'
import { present } from '../core/invariants.ts'
import type { Runtime } from '../runtime/runtime.ts'
import type { QuestionView } from '../view/types.ts'
import { type ChannelTrial, type ChannelUnderTest, LONG_REPLY, runTrial } from './channel-trial.ts'
import type { TestFunction } from './store-conformance.ts'

export type { ChannelUnderTest }

type Checks = Record<string, (trial: ChannelTrial) => Promise<void>>

async function ask({ runtime, until }: ChannelTrial): Promise<() => Promise<QuestionView | undefined>> {
  await runtime.send('asking', { text: 'ask', now: true })
  await until('the question to be confirmed', async () => (await firstQuestion(runtime))?.sent)
  return () => firstQuestion(runtime)
}

const firstQuestion = async (runtime: Runtime): Promise<QuestionView | undefined> =>
  (await runtime.view('asking')).questions[0]

const QUESTION_CHECKS: Checks = {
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
  async 'takes a choice by its button, or else typed'(trial) {
    const question = await ask(trial)
    await (hasButtons(trial.channel) && trial.press ? trial.press('B)') : trial.answer?.('Lower'))
    await trial.until('the answer', async () => (await question())?.answer)
    assert.equal((await question())?.answer?.label, 'Lower')
  },
  async 'changes what it shows when the question is answered elsewhere'(trial) {
    const question = await ask(trial)
    const before = String(await trial.shown())
    await trial.runtime.answer('asking', present(await question(), 'the question').id, { choice: 'A' })
    await trial.until('the card to change', async () => String(await trial.shown()) !== before)
  },
}

const CONVERSATION_CHECKS: Checks = {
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
  async 'gives a receipt as a reaction, or else as a post'({ channel, say, until, rest, count, signs }) {
    await say?.('m1', 'one')
    await until('the reply', () => count('Heard one'))
    await rest()
    const reactions = (await signs?.())?.filter((sign) => sign === 'reaction').length ?? 0
    assert.deepEqual([reactions, await count('Received')], channel.react ? [1, 0] : [0, 1])
  },
  async 'shows a reply as a draft that becomes the whole, or else only when it is whole'(trial) {
    const { channel, until, rest, count, signs } = trial
    await startSlowReply(trial)
    if (channel.typing) await until('the typing sign', async () => (await signs?.())?.includes('typing'))
    if (!channel.stream) assert.equal(await count('First half'), channel.edit ? 1 : 0)
    trial.goOn()
    await until('the whole reply', () => count('First half and second half'))
    await rest()
    assert.deepEqual([await count('First half'), await count('Working on it')], [1, 0])
  },
  async 'stops by a button, or else by a word, and marks the draft'(trial) {
    const { channel, runtime, say, press, until, rest, count } = trial
    const id = await startSlowReply(trial)
    if (hasButtons(channel) && channel.edit && channel.remove && press) {
      await until('the Stop button', () => count('Working on it'))
      await press('Stop')
    } else await say?.('m2', 'stop')
    await until('the stop', async () => (await runtime.view(id)).status === 'stopped')
    await rest()
    const marks = channel.edit && !channel.stream ? 1 : 0
    assert.deepEqual([await count('Stopped here'), await count('Working on it')], [marks, 0])
  },
  async "passes an operator's file on, or else names it"({ channel, runtime, say, until, rest, count, session }) {
    await say?.('m1', 'one')
    const attachments = [{ url: 'data:text/plain,figures', mediaType: 'text/plain', name: 'budget' }]
    await runtime.send(await session(), { text: 'See this', attachments })
    await until('the file', () => count('budget'))
    await rest()
    assert.deepEqual([await count('budget'), await count('figures')], [1, channel.sendFile ? 1 : 0])
  },
}

/** Gives the session's id, once the step has written its first half and any draft shows that. */
async function startSlowReply({ channel, runtime, say, until, count, session }: ChannelTrial): Promise<string> {
  await say?.('m1', 'slow')
  const id = await session()
  await until('the step', async () => (await runtime.view(id)).turns[0]?.text)
  if (channel.edit && !channel.stream) await until('the draft', () => count('First half'))
  return id
}

/** What a channel passes on besides text cannot be seen from its members. */
const HEARING_CHECKS = {
  edits: {
    async 'follows an edit of a waiting message'({ say, edit, until, count }) {
      await say?.('m1', 'one')
      await edit?.('m1', 'uno')
      await until('the reply', () => count('Heard'))
      assert.equal(await count('Heard uno.'), 1)
    },
  },
  deletions: {
    async 'withdraws a waiting message that is deleted'(trial) {
      await trial.say?.('m1', 'one')
      await trial.say?.('m2', 'two')
      await trial.delete?.('m1')
      await trial.until('the reply', () => trial.count('Heard'))
      assert.equal(await trial.count('Heard two.'), 1)
    },
  },
  quotes: {
    async 'passes on what a message quotes'({ say, runtime, session }) {
      await say?.('m1', 'Why?', { quote: 'The kiln is cold.' })
      const { messages } = await runtime.view(await session())
      assert.match(messages[0]?.text ?? '', /^Why\?\n\n.*\n> The kiln is cold\.$/)
    },
  },
  files: {
    async 'stores a file with its message'({ say, runtime, session }) {
      await say?.('m1', 'See this', { file: { name: 'notes.txt', content: 'figures' } })
      const id = await session()
      const [message] = (await runtime.view(id)).messages
      const [attachment] = message?.attachments ?? []
      assert.ok(message && attachment, 'The message has no attachment.')
      const content = Buffer.from(await runtime.readAttachment(id, message.id, attachment)).toString()
      assert.deepEqual([attachment.name, content], ['notes.txt', 'figures'])
    },
  },
} satisfies Record<string, Checks>

interface Scope {
  questions?: boolean
  conversations?: boolean
  /** What it passes on besides text. */
  hears?: readonly (keyof typeof HEARING_CHECKS)[]
}

/**
 * Checks a channel inside a real runtime: each thing that it says it can do, and the fallback for each that it cannot.
 * `open` gives a new one, with an empty service, for each test.
 */
export function describeChannel(
  test: TestFunction,
  open: () => Promise<ChannelUnderTest> | ChannelUnderTest,
  { questions = true, conversations = true, hears = [] }: Scope = {},
): void {
  const checks: Checks = { ...(questions && QUESTION_CHECKS), ...(conversations && CONVERSATION_CHECKS) }
  for (const kind of hears) Object.assign(checks, HEARING_CHECKS[kind])
  for (const [name, check] of Object.entries(checks))
    test(`the channel ${name}`, async () => runTrial(await open(), check))
}
