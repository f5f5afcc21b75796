import { describe, expect, it } from 'vitest'
import type { Tool } from '../../src/index.ts'
import { PROVIDERS, type Reply, type Traits } from './mock-model.ts'
import { CUSTOMER, chatWithModel, noteTool, SESSION, STAFF } from './support.ts'
import { withoutCacheMarks } from './wire-rules.ts'

const refund = (text: string): Reply => ({ calls: [['note', { text }]] })

/** A customer's refund that waits for staff. */
async function waiting(provider?: (typeof PROVIDERS)[number], tool: Partial<Tool> = {}, traits: Traits = {}) {
  const { tools, noted } = noteTool({ participants: true, gate: 'approve', ...tool })
  const chat = await chatWithModel(provider, { tools }, traits)
  chat.mock.will({ text: 'I will ask.', reasoning: 'She is owed it.', ...refund('forty') })
  await chat.sayAs(CUSTOMER, 'my money back')
  const [action] = await chat.actions('awaiting_approval')
  const id = action?.id ?? ''
  return { ...chat, noted, id, approve: () => chat.runtime.approve(SESSION, id, {}, STAFF).then(chat.reply) }
}

describe.each(PROVIDERS)('while an approval waits, on %s', (provider) => {
  it('the model is told so, and of the result, at the end of a prompt whose start stays', async () => {
    const chat = await waiting(provider)
    chat.mock.will({ text: 'Not yet.' }, { text: 'Still not.' }, { text: 'It is paid.' })
    await chat.sayAs(CUSTOMER, 'any update?')
    expect(chat.mock.ending()).toMatch(
      /any update.*still with operators.*do not say that they are done.*forty.*replaces it/,
    )
    await chat.sayAs(CUSTOMER, 'and now?')
    expect(await chat.approve()).toBe('I will ask.\n\nNot yet.\n\nStill not.\n\nIt is paid.')
    expect(chat.mock.ending()).toMatch(/earlier call of note.*forty.*settled.*noted 1/)
    expect(chat.mock.last()).not.toContain('still with operators')

    const bodies = chat.mock.requests.map(({ body }) => body)
    expect(new Set(bodies.map(({ system, tools }) => withoutCacheMarks([system, tools]))).size).toBe(1)
    const [, first, second] = bodies.map(({ messages, input }) => messages ?? input)
    expect(withoutCacheMarks(second.slice(0, first.length - 1))).toBe(withoutCacheMarks(first.slice(0, -1)))
  })

  it('a late rejection comes at the end too, marked internal', async () => {
    const chat = await waiting(provider)
    await chat.sayAs(CUSTOMER, 'any update?')
    await chat.runtime.reject(SESSION, chat.id, { reason: 'SHADY' }, STAFF)
    await chat.reply()
    expect(chat.mock.ending()).toMatch(/earlier call.*refused it.*\[Internal: .*SHADY/)
  })

  it('the model can replace its call, and then take that back', async () => {
    const chat = await waiting(provider)
    chat.mock.will(refund('twenty'))
    await chat.sayAs(CUSTOMER, 'only the socks')
    const [, second] = await chat.actions('superseded', 'awaiting_approval')
    chat.mock.will(
      { calls: [['withdraw_call', { id: chat.id }]] },
      { calls: [['withdraw_call', { id: second?.id }]] },
      { text: 'Called off.' },
    )
    expect(await chat.sayAs(CUSTOMER, 'I found them')).toMatch(/Called off\.$/)
    expect(chat.mock.last()).toMatch(new RegExp(`- id ${second?.id}: note.*No call with that id waits.*taken back`))
    await chat.actions('superseded', 'superseded')
    expect([await chat.sayAs(CUSTOMER, 'thanks'), chat.noted]).toEqual(['Fine.', []])
  })
})

describe('while an approval waits', () => {
  it('a model that only repeats its call is made to answer', async () => {
    const chat = await waiting()
    chat.mock.will(refund('forty'), { text: 'It is with a colleague.' })
    expect(await chat.sayAs(CUSTOMER, 'any update?')).toMatch(/with a colleague\.$/)
    expect(chat.mock.ending()).toContain('already with operators')
    await chat.actions('awaiting_approval')
  })

  it('a call that is repeated beside a new one stays', async () => {
    const chat = await waiting()
    chat.mock.will({ calls: ['forty', 'ten'].map((text) => ['note', { text }]) })
    await chat.sayAs(CUSTOMER, 'and the other order')
    await chat.actions('awaiting_approval', 'awaiting_approval')
  })

  it('calls that got nowhere do not cost the step after the approval its tools', async () => {
    const chat = await waiting()
    chat.mock.will(...Array(3).fill({ calls: [['track', {}]] }), { text: 'I cannot track it.' })
    await chat.sayAs(CUSTOMER, 'where is it?')
    expect(chat.mock.offered()).toEqual([])
    await chat.approve()
    expect(chat.mock.offered()).toContain('note')
  })

  it('a late result that is many times the context still fits', async () => {
    const chat = await waiting(undefined, { run: () => `START ${'paid '.repeat(6000)} END` }, { contextTokens: 4000 })
    for (let count = 0; count < 6; count++) await chat.sayAs(CUSTOMER, 'well? '.repeat(300))
    expect(await chat.approve()).toMatch(/Fine\.$/)
    expect((await chat.view()).turns).toMatchObject([{ state: 'done' }])
    expect(chat.mock.ending()).toMatch(/settled.*START.*left out.*END/)
  })
})
