// The simulator finds these races by chance. Here every point is tried in turn.
import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { type Agent, createRuntime, type HistoryEntry, type Store } from '../../src/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { simulatedProcess } from '../support/process.ts'
import { testRuntime } from '../support/runtime.ts'
import { STRATEGIES } from './plan.ts'

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index)

test.each(STRATEGIES)(
  'with %s, a message is answered wherever it lands between the last token and rest',
  async (whileBusy) => {
    const fates = new Set()
    for (const [turns, microtasks] of upTo(4).flatMap((turns) =>
      upTo(12).map((microtasks) => [turns, microtasks] as const),
    )) {
      async function sendSoon() {
        for (const _ of upTo(turns)) await nextTurn()
        for (const _ of upTo(microtasks)) await undefined
        await runtime.send('s', { text: 'two', now: true, whileBusy })
      }
      let sent: Promise<void> | undefined
      const agent: Agent = {
        name: 'echo',
        async step(step) {
          step.write(step.text)
          sent ??= sendSoon()
          for (const _ of upTo(10)) await undefined
        },
      }
      const { runtime, clock } = await testRuntime({ agent })
      await runtime.send('s', { text: 'one', now: true })
      await sent
      await clock.settle()
      const view = await runtime.view('s')
      expect([view.status, view.turns.flatMap(({ text }) => text.split(/\n+/))]).toEqual([
        'awaiting_operator',
        ['one', 'two'],
      ])
      fates.add(view.messages[1]?.fate)
    }
    expect(fates.size, 'the points lie on both sides of the end of the turn').toBe(2)
  },
)

/** Plays a step of three calls, disturbs it after a commit, and gives what the agent recalls afterwards. */
async function disturbThreeCalls(how: string, atCommit: number) {
  const clock = virtualClock()
  const shared = memoryStore()
  const effects: string[] = []
  let history: HistoryEntry[] = []
  let commits = 0
  const run = (name: unknown) => clock.sleep('1s').then(() => effects.push(String(name)))
  const agent: Agent = {
    name: 'three calls',
    tools: { read: { gate: 'none', run }, write: { run } },
    async step(step) {
      history = await step.history()
      if (step.text !== 'go') return
      step.propose('read', 'a')
      step.propose('write', 'b')
      step.propose('write', 'c')
    },
  }
  const append: Store['append'] = async (appends) => {
    const outcomes = await shared.append(appends)
    if (++commits !== atCommit) return outcomes
    if (how === 'crash') first.kill()
    else void runtime.send('s', { text: how, now: true })
    return outcomes
  }
  const first = simulatedProcess(clock, { ...shared, append })
  const judges = { relation: () => 'change' as const }
  let runtime = await createRuntime({ agent, judges, store: first.store, clock: first.clock })
  void runtime.send('s', { text: 'go', now: true })
  await clock.advance('1m')
  const wasDisturbed = commits >= atCommit
  first.kill()
  runtime = await createRuntime({ agent, judges, store: shared, clock })
  await clock.advance('1m')
  await runtime.send('s', { text: 'and now?', now: true })
  await clock.settle()
  await runtime.close()
  return { wasDisturbed, effects, calls: history.flatMap((entry) => (entry.type === 'reply' ? entry.actions : [])) }
}

test.each(['stop', 'no, the other file', 'crash'])(
  'after %j at any commit, each of three calls has one true result',
  async (how) => {
    const outcomes = new Set()
    for (let atCommit = 1; ; atCommit++) {
      const { wasDisturbed, effects, calls } = await disturbThreeCalls(how, atCommit)
      if (!wasDisturbed) break
      expect([[], ['a', 'b', 'c']]).toContainEqual(calls.map(({ args }) => args))
      for (const { args, state } of calls) {
        const possibleRuns = { done: [1], interrupted: [0, 1], cancelled: [0], superseded: [0] }[state as string]
        expect(possibleRuns).toContain(effects.filter((name) => name === args).length)
      }
      outcomes.add(calls.map(({ state }) => state).join())
    }
    expect(outcomes.size).toBeGreaterThan(2)
  },
)
