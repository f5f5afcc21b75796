import { type Agent, defineAgent } from 'turnwise'
import { z } from 'zod'

/** The agent under test. It sends the report to the last address that it was given. */
export const mailer = (send: (to: string, signal: AbortSignal) => Promise<void>): Agent =>
  defineAgent({
    name: 'mailer',
    tools: {
      send: {
        input: z.object({ to: z.email() }),
        gate: 'undo',
        describe: ({ to }) => `email the report to ${to}`,
        run: ({ to }, { signal }) => send(to, signal),
      },
    },
    step(step) {
      const to = step.text.match(/[\w.]+@[\w.]+\w/g)?.at(-1)
      if (to) step.propose('send', { to })
      else if (step.input.length > 0) step.write('To which address?')
      else step.write(step.results.every(({ state }) => state === 'done') ? 'Sent.' : 'It was not sent.')
    },
  })
