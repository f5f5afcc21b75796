import { expect, test } from 'vitest'
import { TurnwiseError } from './errors.ts'
import { BARE_CORE, type Extension } from './extension.ts'
import { initialState, statePart } from './state/index.ts'

const stars = statePart('stars', { count: 0 })

const starring: Extension<
  { starred: { by: string } },
  { star: { by: { id: string; name: string; role: 'operator' } } }
> = {
  handlers: {
    star(decision, { by }) {
      if (stars.of(decision.state).count === 2) throw new TurnwiseError('wrong_state', 'Two stars are enough.')
      decision.emit('starred', { by: by.name })
    },
  },
  folds: { starred: (state) => stars.change(state, { count: stars.of(state).count + 1 }) },
  follows: { session_updated: (state) => stars.change(state, { count: state.title === 'afresh' ? 0 : 1 }) },
  guards: {
    end({ state }) {
      if (stars.of(state).count === 0) throw new TurnwiseError('wrong_state', 'Give it a star first.')
    },
  },
}

const core = BARE_CORE.with(starring)
const ANN = { id: 'ann', name: 'Ann', role: 'operator' } as const
const CIRCUMSTANCES = { nowMs: 0, entropy: 0, acting: false, settings: {}, plugins: {} } as never

function play(...commands: Parameters<typeof core.decide>[1][]) {
  let state = initialState('s')
  const log: Parameters<typeof core.evolve>[1][] = []
  for (const command of [{ type: 'create', salt: 'x', mode: 'normal' } as const, ...commands]) {
    const decided = core.decide(state, command, CIRCUMSTANCES)
    state = decided.state
    log.push(...decided.events)
  }
  return { state, log }
}

test("an extension's command goes the way of the core's own, and its state follows from the log", () => {
  const { state, log } = play({ type: 'star', by: ANN }, { type: 'star', by: ANN })
  expect(log.map(({ type }) => type)).toEqual(['session_created', 'person_joined', 'starred', 'starred'])
  expect(stars.of(state).count).toBe(2)
  expect(log.reduce(core.evolve, initialState('s'))).toEqual(state)
  expect(() => core.decide(state, { type: 'star', by: ANN }, CIRCUMSTANCES)).toThrow('Two stars are enough.')
  expect(() => core.decide(initialState('t'), { type: 'star', by: ANN }, CIRCUMSTANCES)).toThrow('no session "t"')
})

test('it follows an event of the core after the core has folded it', () => {
  const { state } = play({ type: 'star', by: ANN }, { type: 'update', by: ANN, changes: { title: 'afresh' } })
  expect([state.title, stars.of(state).count]).toEqual(['afresh', 0])
})

test('it can refuse a command of the core, which otherwise goes on', () => {
  expect(() => play({ type: 'end', by: ANN })).toThrow('Give it a star first.')
  expect(play({ type: 'star', by: ANN }, { type: 'end', by: ANN }).state.ended).not.toBeNull()
})

test('only a core that has the extension knows its events', () => {
  expect([core, BARE_CORE].map(({ isKnownEvent }) => isKnownEvent({ type: 'starred' }))).toEqual([true, false])
})

test('it cannot give a stored event or a command another meaning', () => {
  expect(() => core.with({ handlers: {}, folds: { notice: () => ({}) } })).toThrow('redefines "notice"')
  expect(() => core.with({ handlers: { star() {} }, folds: {} })).toThrow('redefines "star"')
})
