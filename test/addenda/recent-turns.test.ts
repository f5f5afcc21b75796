import { expect, it, vi } from 'vitest'
import { rateAddendum } from '../../src/addenda/index.ts'
import { RecentTurns } from '../../src/addenda/recent-turns.ts'
import { situationOf } from '../../src/addenda/situation.ts'
import { OPERATOR } from '../../src/core/people/people.ts'
import type { Turn } from '../../src/core/state/turns.ts'
import type { Step } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { readView } from '../../src/runtime/reading/reading.ts'
import { testRuntime } from '../support/runtime.ts'

const ANN = { id: '1', name: 'Ann', role: 'participant' } as const
const TURNS = 20

it.each([
  [OPERATOR, 10_000_000],
  [ANN, 10_000_000],
  [ANN, 60_000],
])('the kept turns give %j the situation that a new reading gives, in a page of %i bytes', async (person, bytes) => {
  const agent = { name: 'echo', step: (step: Step) => step.write(`About ${step.text}.`) }
  const { runtime, clock } = await testRuntime({ agent, config: { addenda: { enabled: true } } })
  const host = hostOf(runtime)
  const recent = new RecentTurns(host.logs, bytes)
  const backwards = vi.spyOn(host.logs, 'backwards')
  let newReadings = 0
  for (let turn = 1; turn <= 50; turn++) {
    const note = `save:{"title": "Matter ${turn}", "next_check_in": "2030-01-02"}`
    if (turn % 9 === 1) await runtime.send('s', { text: note }, person)
    if (turn % 7 === 0) await runtime.wake('s', { in: '3d', note: `call ${turn}`, reminder: true }, person)
    if (turn % 5 === 0) await runtime.send('s', { text: 'SECRET', internal: true })
    await runtime.send('s', { text: `part ${turn} ${'x'.repeat(turn * 20)}`, now: true }, person)
    await clock.advance('9h')
    const [shown] = (await runtime.view('s')).turns.at(-4)?.addenda ?? []
    if (shown) await rateAddendum(runtime, 's', shown.id, { rating: 'useful' }, person)

    const found = await host.state('s')
    if (!found) throw new Error('The session is gone.')
    const state = { ...found, turn: { id: `t${found.counts.turns}`, startedBy: person.name } as Turn }
    backwards.mockClear()
    const kept = await recent.read(found, TURNS, person)
    if (turn > TURNS) newReadings += backwards.mock.calls.length
    const anew = await readView(host.logs, found, { turns: TURNS, mostBytes: bytes }, person)
    const [one, other] = await Promise.all([kept, anew].map((view) => situationOf(host, state, view, async () => [])))
    expect(one).toEqual(other)
  }
  expect(newReadings < 4).toBe(bytes > 60_000)
})

it('a person whose time zone is an abbreviation gets addenda', async () => {
  const agent = { name: 'plain', step: (step: Step) => step.write('Here you are.') }
  const { runtime, clock } = await testRuntime({ agent, config: { addenda: { enabled: true } } })
  const person = { ...ANN, timeZone: 'PST' }
  await runtime.send('s', { text: 'save:{"title": "Tax", "next_check_in": "2030-01-02"}' }, person)
  await clock.advance('2d')
  await runtime.send('s', { text: 'hello', now: true }, person)
  await runtime.settled('s')
  expect((await runtime.view('s')).turns[0].addenda).toHaveLength(1)
})
