import { describe, expect, test } from 'vitest'
import { ANNIKA, CLIENTS, type Desk, desk, useChatAt } from './shop-people.ts'

async function approve({ runtime, view }: Desk) {
  const action = (await view()).actions.findLast(({ state }) => state === 'awaiting_approval')
  await runtime.approve('s', action?.id ?? '', {}, ANNIKA)
}

/** One protocol has a reply as one message, and the other each of its texts. */
const sinceLastMessage = (lines: string[]) =>
  lines
    .slice(lines.findLastIndex((line) => line.startsWith('user: ')))
    .join(' ')
    .replaceAll('assistant: ', '')

describe.each(CLIENTS)('%s, while an approval waits', (_, connect) => {
  async function waiting() {
    const server = await desk()
    const pat = connect(server)
    const first = pat.say('refund')
    await expect.poll(pat.actions).toEqual(['awaiting_approval'])
    return { server, pat, first, bottom: () => sinceLastMessage(pat.lines()) }
  }

  test('each remark is answered below it, the action settles in place, and the result comes last', async () => {
    const { server, pat, first, bottom } = await waiting()
    const second = pat.say('any update?')
    await expect.poll(bottom).toBe('user: any update? Heard: any update?')
    const third = pat.say('hello?')
    await expect.poll(bottom).toBe('user: hello? Heard: hello?')
    expect(pat.actions()).toEqual(['awaiting_approval'])
    await Promise.all([approve(server), first, second, third])

    expect(bottom()).toBe('user: hello? Heard: hello? Result: done.')
    expect([pat.actions(), pat.isBusy(), pat.errors, server.ran]).toEqual([['done'], false, [], ['refund 1']])
    expect(pat.held().indexOf('"done"')).toBeLessThan(pat.held().indexOf('any update?'))
  })

  test('a reloaded page follows both the action and the last reply', async () => {
    const { server, pat, bottom } = await waiting()
    void pat.say('any update?')
    await expect.poll(bottom).toContain('Heard: any update?')
    const reloaded = connect(server)
    const restored = reloaded.restore()
    await expect.poll(() => [reloaded.isBusy(), ...reloaded.actions()]).toEqual([true, 'awaiting_approval'])
    await Promise.all([approve(server), restored])

    expect(sinceLastMessage(reloaded.lines())).toBe('user: any update? Heard: any update? Result: done.')
    expect(reloaded.actions()).toEqual(['done'])
  })

  test('a step that fails says so, and the result still comes', async () => {
    const { server, pat, first, bottom } = await waiting()
    const second = pat.say('broken')
    const failed = 'user: broken Something went wrong, and this reply could not be finished.'
    await expect.poll(bottom).toBe(failed)
    const third = pat.say('any update?')
    await expect.poll(bottom).toBe('user: any update? Heard: broken\nany update?')
    await Promise.all([approve(server), first, second, third])

    expect(bottom()).toContain('Result: done.')
    expect([pat.actions(), pat.isBusy()]).toEqual([['done'], false])
    expect(pat.held()).toContain('Something went wrong')
    expect(pat.held()).not.toContain('password')
  })

  test('a step that fails again after the approval ends in an error', async () => {
    const { server, pat, first, bottom } = await waiting()
    const second = pat.say('broken')
    await expect.poll(bottom).toContain('Something went wrong')
    await approve(server)
    await Promise.all([first, second])

    expect([pat.actions(), pat.errors]).toEqual([
      ['done'],
      ['Something went wrong, and this reply could not be finished.'],
    ])
  })

  test('a replaced proposal shows as superseded', async () => {
    const { server, pat, first, bottom } = await waiting()
    const second = pat.say('other')
    await expect.poll(pat.actions).toEqual(['superseded', 'awaiting_approval'])
    await Promise.all([approve(server), first, second])

    expect(bottom()).toMatch(/Result: superseded.*,done\.$/)
    expect([pat.actions(), server.ran]).toEqual([['superseded', 'done'], ['refund 2']])
  })

  test("an answer to the agent's question gets a reply below it", async () => {
    const { pat, bottom } = await waiting()
    void pat.say('ask')
    await expect.poll(bottom).toContain('Which size?')
    void pat.say('b')

    await expect.poll(bottom).toBe('user: b You chose Large.')
  })

  test("an operator's stream still ends at the approval", async () => {
    const { server, pat, bottom } = await waiting()
    void pat.say('any update?')
    await expect.poll(bottom).toContain('Heard: any update?')
    const annika = connect(server, ANNIKA)
    await annika.restore()

    expect([annika.isBusy(), ...annika.actions()]).toEqual([false, 'awaiting_approval'])
  })
})

test('useChat hears of a decision that was made while it had no connection', async () => {
  const server = await desk()
  const pat = useChatAt(server)
  void pat.say('refund')
  await expect.poll(pat.actions).toEqual(['awaiting_approval'])
  await pat.chat.stop()
  await approve(server)
  await server.runtime.settled('s')
  await pat.listen()

  expect(pat.lines()).toEqual(['user: refund', 'assistant: On it. Result: done.'])
})
