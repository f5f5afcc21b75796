import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { button, choose, dialog, shows, useScenes } from './harness.ts'
import { look } from './look.ts'

describe.skipIf(!programs.chromium)('memory in the console', { timeout: 300_000 }, () => {
  const scene = useScenes()

  it('lists facts as they are learned, and corrects and erases them by keyboard', async () => {
    const { runtime, open, say, reply } = await scene({ config: { memory: true } })
    const page = await open('/')
    const main = page.getByRole('main')
    const row = (text: string) => main.getByRole('listitem').filter({ hasText: text })
    const kept = async () => (await runtime.memories()).map(({ text }) => text).sort()
    await page.getByRole('link', { name: 'Memory' }).click()
    await shows(main, 'Nothing is remembered of you')
    await look(page, 'memory-empty')
    await say('about me')
    await reply(({ memory }) => {
      for (const fact of ['They are vegetarian.', 'Their dog is <b>Biscuit</b>.', 'They live in Leeds.'])
        memory?.save(fact)
    })
    await shows(main, 'Their dog is <b>Biscuit</b>.')

    await button(row('vegetarian'), 'Correct').press('Enter')
    const field = page.getByLabel('Corrected text')
    await field.fill('x'.repeat(501))
    await field.press('Control+Enter')
    await shows(page.getByRole('alert'), '500 characters at most')
    await field.fill('They are vegan.')
    await button(row('Leeds'), 'Erase').press('Space')
    await look(page, 'memory')
    await field.press('Control+Enter')
    await shows(row('They are vegan.').locator(':focus'), 'Correct')
    expect(await kept()).toHaveLength(3)
    await button(page, 'Erase for good').press('Space')
    await row('Leeds').waitFor({ state: 'detached' })
    expect(await kept()).toEqual(['Their dog is <b>Biscuit</b>.', 'They are vegan.'])

    await runtime.delete('s')
    await shows(main, 'Nothing is remembered of you')
  })

  it("gives a participant what is theirs from the menu, and a guest nobody's", async () => {
    const { runtime, openAs, reply } = await scene({ config: { memory: true } })
    const ann = { id: 'ann', name: 'Ann', role: 'participant' } as const
    await runtime.create({ id: 's' }, ann)
    await runtime.send('s', { text: 'I like tea', now: true }, ann)
    await reply(({ memory }) => memory?.save('They like tea.'))
    const page = await openAs(await runtime.createToken('s', { name: 'Ann', personId: 'ann' }))
    await choose(page, 'Memory', 'Preferences')
    await shows(dialog(page), 'They like tea.')
    await look(page, 'memory-dialog')
    await button(page, 'Correct').click()
    await page.keyboard.press('Escape')
    await button(page, 'Erase').click()
    await button(page, 'Erase for good').click()
    await shows(dialog(page), 'Nothing is remembered of you')
    expect(await runtime.memories(ann)).toEqual([])

    const guest = await openAs(await runtime.createToken('s', { name: 'Bob' }))
    await choose(guest, 'Memory', 'Preferences')
    await shows(dialog(guest), 'Nothing is remembered of a guest')
  })
})
