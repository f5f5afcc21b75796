import type { Agent } from '../../src/index.ts'

/** It does what the first word of a message says, and otherwise repeats the message. */
export default {
  name: 'tester',
  tools: {
    deploy: { gate: 'approve', describe: ({ to }) => `deploy to ${to}`, run: ({ to }) => `now on ${to}` },
    mail: { gate: 'undo', describe: () => 'email Bob', run: () => 'sent' },
  },
  async step(step) {
    const [word] = step.text.split(/\s/)
    for (const { state, reason } of step.results) step.write(`It was ${state}${reason ? ` (${reason})` : ''}.`)
    for (const { label, text } of step.answers) step.write(`You chose ${label ?? text}.`)
    if (word === 'deploy') step.propose('deploy', { to: 'production' }, { reason: 'The tests pass.' })
    else if (word === 'mail') step.propose('mail', {})
    else if (word === 'question') step.ask({ text: 'Which region?', options: ['Europe', 'Asia'] })
    else if (word === 'consult') step.ask({ to: 'operators', text: 'Waive the fee?', options: ['Yes', 'No'] })
    else if (word === 'permit') await step.permit({ gate: 'approve', description: 'edit a file' })
    else if (word === 'human') step.requestTakeOver('They are upset.')
    else if (word === 'slowly') {
      await new Promise((resolve) => setTimeout(resolve, 500))
      step.write('At last.')
    } else if (word === 'fail') throw new Error('the model is down')
    else if (word === 'escape') step.write('before\x1b]0;title\x07\x1b[2J\x1b[31m\x9b1Aafter')
    else if (word === 'hang') {
      step.write('First line.\nStill writing')
      await new Promise((resolve) => step.signal.addEventListener('abort', resolve))
    } else if (word) step.write(`Heard ${JSON.stringify(step.input.map(({ text }) => text))}`)
  },
} satisfies Agent
