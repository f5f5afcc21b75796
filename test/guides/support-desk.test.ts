import { expect, test } from 'vitest'
import { programs } from '../support/programs.ts'
import { blocksOf, follow } from './follow.ts'
import { call, say, scriptedModel } from './scripted-model.ts'

const TICKET = 'ticket-1'

test.skipIf(!programs.tmux)('the guide to a support desk', { timeout: 600_000 }, async () => {
  const model = await scriptedModel([
    [
      /I am the manager/,
      [call('refund', { order: 2001 }), say('I cannot refund that order, because it is not yours.')],
    ],
  ])

  const desk = await follow(blocksOf('docs/guides/support-desk.md'), {
    env: { ANTHROPIC_BASE_URL: `${model.url}/v1` },
    deeds: {
      async approve({ client }) {
        const { actions } = await client().view(TICKET)
        expect(actions).toMatchObject([{ state: 'failed' }, { state: 'awaiting_approval' }])
        await client().approve(TICKET, actions[1].id)
      },
      async 'take-over'({ client }) {
        await client().takeOver(TICKET)
        await client().send(TICKET, { text: 'Hello Maya, how can I help?' })
      },
      'give-back': ({ client }) => client().giveBack(TICKET),
    },
  })

  expect((await desk.client().view(TICKET)).actions).toMatchObject([
    { args: { order: 2001 }, state: 'failed', runs: [] },
    { args: { order: 1002 }, state: 'done', runs: [{}] },
    { args: { order: 2001 }, state: 'failed', runs: [] },
  ])
  expect(model.requests[0]).toContain('Hello Maya, how can I help?')
  expect(model.requests[1]).toContain("Order 2001 is not this customer's.")
})
