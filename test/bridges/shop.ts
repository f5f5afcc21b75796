import { z } from 'zod'
import { type Config, defineAgent } from '../../src/index.ts'
import { testServer } from '../support/server.ts'

/** A server whose agent does what the first word of a message says. A slow reply goes on when `finish` is called. */
export async function shop(config: Config = {}) {
  const ran: string[] = []
  const steps: { text: string; signal: AbortSignal }[] = []
  const gate = Promise.withResolvers<void>()
  const input = z.object({ order: z.number() })
  const tool = (name: string, gate: 'approve' | 'undo' | 'none') => ({
    input,
    gate,
    describe: ({ order }: { order: number }) => `${name} an order${order > 1 ? ' too' : ''}`,
    run({ order }: { order: number }) {
      ran.push(`${name} ${order}`)
      return { secret: `receipt-${order}` }
    },
  })
  /** What a repricing would overwrite. */
  const price = { text: '10' }
  const reprice = { ...tool('reprice', 'approve'), preview: () => ({ kind: 'text' as const, text: price.text }) }
  const agent = defineAgent({
    name: 'shop',
    tools: { refund: tool('refund', 'approve'), cancel: tool('cancel', 'undo'), find: tool('find', 'none'), reprice },
    async step(step) {
      steps.push({ text: step.text, signal: step.signal })
      const word = step.input.at(-1)?.text.split(' ')[0]
      if (step.answers.length > 0) return step.write(`You chose ${step.answers[0]?.label}.`)
      if (!word)
        return step.write(
          `Result: ${step.results.map(({ state, reason }) => [state, reason].filter(Boolean).join(' because '))}.`,
        )
      if (word === 'slow') {
        step.think('private thought')
        step.write('First half')
        await gate.promise
        return step.write(', second half.')
      }
      if (word === 'flaky' && steps.length === 1) {
        step.write('Half a')
        throw new Error('the database password is wrong')
      }
      if (word === 'broken') throw new Error('the database password is wrong')
      if (word === 'staff') return step.ask({ to: 'operators', text: 'Is this fraud?', options: ['Yes', 'No'] })
      if (word === 'human') return step.requestTakeOver('they sound angry')
      if (word === 'find' || word === 'reprice') return step.propose(word, { order: 1 })
      if (word === 'other') return step.propose('refund', { order: 2 })
      if (word === 'ask') return step.ask({ text: 'Which size?', options: ['Small', 'Large'] })
      if (word !== 'refund' && word !== 'undoable' && word !== 'both') return step.write(`Heard: ${step.text}`)
      step.write('On it.')
      step.propose(word === 'undoable' ? 'cancel' : 'refund', { order: 1 }, { reason: 'it came broken' })
      if (word !== 'both') return
      step.propose('find', { order: 1 })
      step.propose('refund', { order: 2 })
    },
  })
  const server = await testServer({ agent, config: { batch: { window: '0s' }, undo: { window: '1h' }, ...config } })
  const view = () => server.runtime.view('s')
  async function participant() {
    await server.runtime.create({ id: 's' })
    return server.server.participantToken('s', { name: 'ann' })
  }
  /** How many messages the session has, also before it exists. */
  const received = () =>
    view().then(
      ({ messages }) => messages.length,
      () => 0,
    )
  return { ...server, ran, price, steps, finish: gate.resolve, view, participant, received }
}

export type Shop = Awaited<ReturnType<typeof shop>>

export const LONG_BATCH = { batch: { window: '1h', maxWait: '1h' } }
