import { defineAgent, type Person, type Store } from '../../src/index.ts'
import type { Match } from '../../src/search/match.ts'
import { testRuntime } from '../support/runtime.ts'

export const PAT = { id: 'c1', name: 'Pat', role: 'participant' } as const
export const KIM = { id: 'c2', name: 'Kim', role: 'participant' } as const

/** A match's text with its ranges in brackets. */
export const marked = ({ text, ranges }: Pick<Match, 'text' | 'ranges'>) =>
  ranges.reduceRight((all, [start, end]) => `${all.slice(0, start)}[${all.slice(start, end)}]${all.slice(end)}`, text)

export async function deskOn(store: Store) {
  let hasFailed = false
  const agent = defineAgent({
    name: 'desk',
    step(step) {
      if (step.text === 'ask') step.ask({ text: 'Which colour?', options: ['Teal', 'Mauve'] })
      if (step.text === 'ask staff') step.ask({ to: 'operators', text: 'May I waive it?' })
      if (step.text === 'tell') {
        step.think('pondering')
        step.write('Your parcel left today.')
      }
      if (step.text === 'fail' && !hasFailed) {
        hasFailed = true
        step.write('Halfway')
        throw new Error('unreachable')
      }
    },
  })
  const { runtime, clock } = await testRuntime({ agent, store })
  const rest = (id: string) => runtime.settled(id)
  return {
    runtime,
    store,
    clock,
    rest,
    async say(id: string, text: string, by?: Person) {
      await runtime.send(id, { text, now: true }, by)
      await rest(id)
    },
    found: async (search: string, by?: Person) =>
      (await runtime.list({ search }, by)).sessions.map(({ id, match }) => (match ? `${id} ${marked(match)}` : id)),
  }
}
