import assert from 'node:assert/strict'
import { type Attachment, defineAgent, type Store } from '../../src/index.ts'
import { readAttachment } from '../../src/runtime/messages/attachments.ts'
import { carrierOf } from '../../src/stores/contents.ts'
import type { VirtualClock } from '../../src/testing/index.ts'

/** The agent of the sessions in the fixtures. */
export const agentOn = (clock: VirtualClock) =>
  defineAgent({
    name: 'fixture',
    tools: { undo: { gate: 'undo', run: () => 'sent' }, approve: { estimate: '10m', run: () => ({ deployed: true }) } },
    async step(step) {
      if (step.text === 'undo' || step.text === 'approve') return step.propose(step.text, { to: 'bob' })
      if (step.text === 'ask') return step.ask({ text: 'Where?', options: ['Staging', 'Production'] })
      if (step.text === 'fail') throw new Error('unreachable')
      step.write(`echo:${step.text}${step.answers.map(({ label }) => label)}`)
      if (step.text === 'stream') await clock.sleep('1s', step.signal)
    },
  })

/** All that a store holds, as its users can read it. */
export async function contentsOf(store: Store) {
  const summaries = await store.list({ limit: 100 })
  const logs = await Promise.all(summaries.map(({ id }) => store.read(id, 0, 10_000)))
  for (const [index, { id }] of summaries.entries()) {
    for (const attachment of logs[index]?.flatMap((event) => carrierOf(event)?.attachments ?? []) ?? [])
      attachment.url = await asText(store, id, attachment)
  }
  return { summaries, logs, records: await store.records() }
}

/** The fixtures' attachments were sent in this form, so it compares with what every format has recorded. */
async function asText(store: Store, sessionId: string, attachment: Attachment) {
  assert.match(attachment.url, /^attachment:/)
  return `data:,${Buffer.from((await readAttachment(store, sessionId, attachment)) ?? [])}`
}
