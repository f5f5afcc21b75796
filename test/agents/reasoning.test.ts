import { describe, expect, it } from 'vitest'
import { chatWithModel, noteTool, SESSION } from './support.ts'

const note = (text: string): [string, object][] => [['note', { text }]]

describe('signed reasoning', () => {
  it('is no part of the text, and goes back signed with its call until the turn is over', async () => {
    const chat = await chatWithModel('anthropic', noteTool())
    chat.mock.will({ reasoning: 'Let me ponder.', text: 'Noting.', calls: [['note', { text: 'a' }]] })
    expect(await chat.say('go')).toBe('Noting.\n\nFine.')
    expect((await chat.view()).turns[0]?.steps[0]?.thought).toBe('Let me ponder.')
    const [block] = chat.mock.requests[1]?.body.messages[1].content ?? []
    expect(block).toEqual({ type: 'thinking', thinking: 'Let me ponder.', signature: expect.stringMatching(/./) })
    await chat.say('thanks')
    expect(chat.mock.last()).not.toContain('ponder')
  })

  it('is left out if the provider refuses it', async () => {
    const chat = await chatWithModel('anthropic', noteTool())
    chat.mock.will({ reasoning: 'Let me ponder.', text: 'Noting.', calls: [['note', { text: 'a' }]] }, { status: 400 })
    expect(await chat.say('go')).toBe('Noting.\n\nFine.')
    expect(chat.mock.last()).not.toContain('ponder')
  })

  it('is kept over several steps, also when an approval comes the next day', async () => {
    const chat = await chatWithModel('anthropic', noteTool({ gate: 'approve' }))
    chat.mock.will({ reasoning: 'First.', calls: note('a') }, { reasoning: 'Second.', calls: note('b') })
    await chat.send('go')
    for (const done of [[], ['done']]) {
      const actions = await chat.actions(...done, 'awaiting_approval')
      await chat.clock.advance('1d')
      await chat.runtime.approve(SESSION, actions.at(-1)?.id ?? '')
    }
    await chat.reply()
    expect(chat.mock.requests).toHaveLength(3)
    expect(chat.mock.last()).toMatch(/First\..*It is now.*Second\./)
  })

  it("is kept for guided mode's report", async () => {
    const chat = await chatWithModel('anthropic', noteTool({ gate: 'undo' }))
    await chat.runtime.create({ id: SESSION, mode: 'guided' })
    chat.mock.will({ reasoning: 'Let me ponder.', calls: note('a') })
    await chat.send('go')
    const [action] = await chat.actions('awaiting_approval')
    await chat.say(`approve ${action?.code}`)
    expect(chat.mock.requests).toHaveLength(2)
    expect(chat.mock.last()).toMatch(/ponder.*Report what it showed/)
  })

  it('is left out, unasked, once trimming has changed what came before it', async () => {
    const tools = noteTool({ run: () => 'output '.repeat(300) }).tools
    const chat = await chatWithModel('anthropic', { tools, historyTokens: 1200 })
    chat.mock.will(
      ...['First.', 'Second.', 'Third.'].map((reasoning) => ({ reasoning, calls: note(reasoning[0] ?? '') })),
    )
    await chat.say('go')
    expect(chat.mock.requests).toHaveLength(4)
    expect(chat.mock.requests[2]?.text).toMatch(/First\..*left out/)
    expect(chat.mock.requests[2]?.text).not.toContain('Second.')
  })
})

describe.each(['anthropic', 'openai'] as const)('reasoning on %s', (provider) => {
  it('is accepted the first time, with the text that followed it', async () => {
    const chat = await chatWithModel(provider, noteTool())
    chat.mock.will({ reasoning: 'Let me ponder.', text: 'Noting.', calls: note('a') })
    expect(await chat.say('go')).toBe('Noting.\n\nFine.')
    expect(chat.mock.requests).toHaveLength(2)
    expect(chat.mock.last()).toMatch(/ponder.*Noting\./)
  })

  it.each([[[]], [note('a')]])('is accepted the first time after a question, with the calls %j', async (calls) => {
    const chat = await chatWithModel(provider, noteTool())
    chat.mock.will(
      { reasoning: 'I should ask.', calls: [['ask_question', { text: 'Where to?' }], ...calls] },
      { reasoning: 'Meanwhile, a note.', calls: note('b') },
    )
    expect(await chat.say('go')).toBe('Fine.')
    expect(chat.mock.requests).toHaveLength(3)
  })
})

describe('reasoning inside the text', () => {
  it('is for operators alone', async () => {
    const chat = await chatWithModel()
    chat.mock.will({ text: '<think>Our floor is 40</think>\n\nThe price is 55.' })
    expect(await chat.say('how much?')).toBe('The price is 55.')
    expect((await chat.view()).turns[0]?.steps[0]?.thought).toBe('Our floor is 40')
  })

  it('is held back once a server has shown that it opens the tag itself', async () => {
    const chat = await chatWithModel(undefined, noteTool())
    chat.mock.will(
      { text: 'Hm.</think>Hello.' },
      { calls: note('a') },
      { text: 'Our floor is 40\n</think>\n\nThe price is 55.' },
      { text: 'Bye.' },
    )
    await chat.say('hi')
    expect(await chat.say('how much?')).toBe('The price is 55.')
    expect(await chat.say('thanks')).toBe('Bye.')
  })
})
