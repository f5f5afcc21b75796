import { randomBytes } from 'node:crypto'
import { defineAgent, type Message } from '../../src/index.ts'

export const ANN = { id: 'ann', name: 'Ann', role: 'participant' } as const
export const BOB = { id: 'bob', name: 'Bob', role: 'participant' } as const

export const file = (bytes: number) => ({
  attachments: [{ url: `data:image/png;base64,${randomBytes(bytes).toString('base64')}`, mediaType: 'image/png' }],
})

export const long = (chars: number) => ({ text: 'x'.repeat(chars) })

/** It keeps each step's input, and never finishes a step that is told to hang. */
export function keepingAgent() {
  const inputs: Message[][] = []
  const agent = defineAgent({
    name: 'keeping',
    async step(step) {
      inputs.push(step.input)
      if (step.text.includes('hang')) await new Promise(() => {})
      step.write('Seen.')
    },
  })
  return { agent, inputs }
}
