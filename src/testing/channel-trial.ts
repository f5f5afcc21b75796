import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { mayPostTwice } from '../channels/capabilities.ts'
import type { Channel } from '../channels/channel.ts'
import { CHANNEL_SENTENCES } from '../channels/extension/sentences.ts'
import { present } from '../core/invariants.ts'
import type { Agent } from '../runtime/agent/agent.ts'
import type { Runtime } from '../runtime/runtime.ts'
import { assemble } from '../setup/assemble.ts'
import { memoryStore } from '../stores/memory.ts'
import { type VirtualClock, virtualClock } from './virtual-clock.ts'

type Done = Promise<unknown> | unknown

/** A channel, and the other side of it: a mock of its service, or the real one. Whoever acts there is an operator. */
export interface ChannelUnderTest {
  channel: Channel
  /** The text of each message that the service shows now, oldest first. Cards count, and a file is its name and content. */
  shown(): Promise<string[]> | string[]
  /** Replies with this text to the latest card. Needed if the channel has a `home`. */
  answer?(text: string): Done
  /** Presses the button whose label starts so, on the latest card that has one. Without it, replies are typed. */
  press?(label: string): Done
  /** The signs that the service has shown so far. Needed if the channel has `react` or `typing`. */
  signs?(): Promise<('reaction' | 'typing')[]> | ('reaction' | 'typing')[]
  /** Writes to the agent, always in one conversation. The same `id` again is a redelivery. */
  say?(id: string, text: string, extras?: { quote?: string; file?: { name: string; content: string } }): Done
  /** Edits what was said under this `id`. */
  edit?(id: string, text: string): Done
  delete?(id: string): Done
  close?(): Done
}

export interface ChannelTrial extends ChannelUnderTest {
  runtime: Runtime
  /** Lets time pass until `probe` gives something truthy. */
  until(what: string, probe: () => unknown): Promise<void>
  /** Lets time pass until all that is owed has gone out. */
  rest(): Promise<void>
  count(text: string): Promise<number>
  /** The id of the only session, once there is one. */
  session(): Promise<string>
  /** Lets the step that waits go on. */
  goOn(): void
}

const STEP_MS = 200
const PATIENCE_MS = 60_000

export const LONG_REPLY = Array.from(
  { length: 200 },
  (_, index) => `Paragraph number${index}end${' of a long reply'.repeat(12)}.`,
)

function agentFor(clock: VirtualClock, mayGoOn: Promise<void>): Agent {
  return {
    name: 'conformance',
    async step(step) {
      if (step.text === 'ask') step.ask({ text: 'Which shelf?', options: ['Upper', 'Lower'] })
      else if (step.text === 'long') {
        step.write(`${LONG_REPLY.slice(0, 10).join('\n\n')}\n\n`)
        await clock.sleep('20s', step.signal)
        step.write(LONG_REPLY.slice(10).join('\n\n'))
      } else if (step.text === 'slow') {
        step.write('First half')
        await mayGoOn
        step.write(' and second half')
      } else if (step.text !== '') step.write(`Heard ${step.text.split('\n').join(' and ')}.`)
    },
  }
}

/**
 * As if each confirmation were lost once, which is what a crash after sending looks like. A channel that may then post
 * twice loses only those for which that is promised not to matter.
 */
function forgetful(channel: Channel): Channel {
  const lost = new Set<string>()
  const isAtRisk = (member: string, text?: string): boolean =>
    mayPostTwice(channel) && member !== 'edit' && text !== CHANNEL_SENTENCES.draftPlaceholder
  return new Proxy(channel, {
    get(target, member) {
      const value: unknown = Reflect.get(target, member)
      if (typeof value !== 'function') return value
      if (member !== 'send' && member !== 'sendFile' && member !== 'edit') return value.bind(target)
      return async (post: { key: string; text?: string }, signal: AbortSignal) => {
        const confirmation: unknown = await value.call(target, post, signal)
        if (lost.has(member + post.key) || isAtRisk(member, post.text)) return confirmation
        lost.add(member + post.key)
        throw new Error('The confirmation was lost.')
      }
    },
  })
}

/** Runs a check on the channel inside a real runtime. */
export async function runTrial(
  subject: ChannelUnderTest,
  check: (trial: ChannelTrial) => Promise<void>,
): Promise<void> {
  const clock = virtualClock(Date.now())
  const store = memoryStore()
  const { promise: mayGoOn, resolve: goOn } = Promise.withResolvers<void>()
  const config = { questions: { activeHours: 'always', heartbeat: '5s' }, batch: { window: '30s', adaptive: false } }
  const channels = [forgetful(subject.channel)]
  const runtime = await assemble({ agent: agentFor(clock, mayGoOn), store, clock, config, channels })
  async function until(what: string, probe: () => unknown): Promise<void> {
    for (const endMs = Date.now() + PATIENCE_MS; !(await probe()); await sleep(1)) {
      assert.ok(Date.now() < endMs, `Waited in vain for ${what}. ${JSON.stringify(runtime.problems())}`)
      await clock.advance(STEP_MS)
    }
  }
  const count = async (text: string): Promise<number> =>
    (await subject.shown()).filter((shown) => shown.includes(text)).length
  const rest = (): Promise<void> =>
    until('the outbox to empty', async () => (await store.records('outbox')).length === 0)
  async function session(): Promise<string> {
    const first = async (): Promise<string | undefined> => (await runtime.list()).sessions[0]?.id
    await until('a session', first)
    return present(await first(), 'the session')
  }
  try {
    await check({ ...subject, runtime, until, rest, count, session, goOn })
  } finally {
    goOn()
    await runtime.close()
    await subject.close?.()
  }
}
