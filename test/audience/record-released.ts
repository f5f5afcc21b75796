// Wrote released.jsonl, with a checkout of release 0.1.0 as its argument. That fixture never changes.
import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Agent } from '../../src/index.ts'
import { own, secret, shared } from './markers.ts'

const checkout = resolve(process.argv[2] ?? '')
const { createRuntime } = await import(join(checkout, 'src/index.ts'))
const { memoryStore, virtualClock } = await import(join(checkout, 'src/testing/index.ts'))

const run = () => secret('output')
const agent: Agent = {
  name: 'released',
  tools: {
    [secret('undescribedTool')]: { gate: 'approve', run },
    shell: { describe: () => secret('privateDescription'), run },
  },
  step(step) {
    const [deed, what = ''] = step.text.split(' ')
    step.write(shared('reply'))
    step.think(secret('thought'))
    if (deed === 'pay') step.propose(secret('undescribedTool'), secret('args'), { reason: secret('reason') })
    if (deed === 'shell') step.propose('shell', secret('args'))
    if (deed === 'fail') throw new Error(secret('cause'))
    if (deed === 'recommend') step.recommend('fixed', secret('recommendation'))
    if (deed === 'ask') step.ask({ text: what ? own(what, 'question') : secret('operatorsQuestion') })
  },
}

const clock = virtualClock('2029-12-31T09:00:00Z')
const runtime = await createRuntime({ agent, store: memoryStore(), clock, config: { addenda: { enabled: true } } })
const participant = (name: string) => ({ name, role: 'participant' })
const operator = (name: string) => ({ name, role: 'operator' })
const last = async (list: string) => (await runtime.view('ticket'))[list].at(-1)
const note = (title: string) => `save:{"title": "${title}", "next_check_in": "2029-12-01"}`

async function say(by: object, ...texts: string[]): Promise<void> {
  for (const text of texts) {
    await runtime.send('ticket', { text, now: true }, by)
    await clock.advance('10s')
  }
}

async function answer(by: object, text: string): Promise<void> {
  await runtime.answer('ticket', (await last('questions')).id, { text }, by)
  await clock.advance('10s')
}

await runtime.create({ id: 'ticket', title: shared('title'), goal: secret('goal') })
await say(participant('pat'), 'shell', 'fail', 'recommend', 'pay', 'approve 0000')
await say(operator('operator'), 'yes', `reject ${(await last('actions')).code} ${secret('typedRejection')}`)
await say(operator('operator'), note(secret('operatorsNote')), 'hello')
await say(participant('pat'), note(own('pat', 'note')), 'ask pat')
await answer(participant('pat'), own('pat', 'answer'))
// Ann only ever answers, so no message says that the name is an operator's.
await say(operator('operator'), 'ask')
await answer(operator('ann'), secret('operatorsAnswer'))
// That release let an operator and a participant have the same name.
await say(operator('kim'), note(secret('operatorsNote')), 'ask')
await say(participant('kim'), 'hello')
await say(participant('pat'), 'ask pat', 'pay')

const lines = (await runtime.log('ticket')).map((event: object) => `${JSON.stringify(event)}\n`)
writeFileSync(join(import.meta.dirname, 'released.jsonl'), lines.join(''))
await runtime.close()
