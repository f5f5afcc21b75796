import { EventEmitter } from 'node:events'
import type { Agent } from '../../src/index.ts'

const forever = () => new Promise(() => {})

function throwSoon(message: string, afterMs = 0) {
  setTimeout(() => new EventEmitter().emit('error', new Error(message)), afterMs)
}

process.on('SIGUSR2', () => throwSoon('nobody in particular'))

export default {
  name: 'stray',
  tools: {
    leak: {
      gate: 'none',
      run() {
        throwSoon('in a tool')
        return forever()
      },
    },
  },
  async step(step) {
    if (step.text === 'step') throwSoon('in a step')
    if (step.text === 'late') throwSoon('after the turn', 300)
    if (step.text === 'reject') await new Promise((resolve) => setTimeout(resolve, 50, [Promise.reject('unheard')]))
    if (step.text === 'tool') step.propose('leak')
    if (step.text === 'step' || step.text === 'hang') await forever()
    step.write('Done.')
  },
} satisfies Agent
