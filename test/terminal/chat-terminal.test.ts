import { describe, expect, test } from 'vitest'
import { virtualClock } from '../../src/testing/index.ts'
import { programs } from '../support/programs.ts'
import { testServer } from '../support/server.ts'
import agent from './agent.ts'
import { PATIENT } from './desk.ts'
import { openChat } from './tmux.ts'

async function setUp(env?: NodeJS.ProcessEnv, options: Partial<Parameters<typeof testServer>[0]> = {}) {
  const server = await testServer({ agent, config: PATIENT, ...options })
  const chat = await openChat(['--url', server.url, '--session', 's'], env)
  const say = (text: string) => chat.enter(text).then(() => chat.press('Enter'))
  return { ...server, ...chat, say, view: () => server.runtime.view('s') }
}

describe.skipIf(!programs.tmux)('chat in a terminal', () => {
  test('gathers a burst and a paste into one turn, and lets waiting messages be changed', async () => {
    const chat = await setUp()
    await chat.enter('one')
    await chat.enter('twp')
    await chat.enter('three')
    await chat.sees(/#3 {2}three\n {2}Goes in \d+s/)
    await chat.enter('/withdraw')
    await chat.enter('/edit #2')
    await chat.sees('❯ /edit #2 twp')
    await expect.poll(async () => (await chat.view()).messages[1]?.editingUntilAt).toBeDefined()
    await chat.press('BSpace', 'o', 'Enter')
    await chat.paste('three\nstop\n/end')
    await chat.sees(/❯ three\n {2}stop\n {2}\/end/)
    await chat.press('Enter', 'Enter')
    await chat.sees('Heard ["one","two","three\\nstop\\n/end"]')
    await chat.sees(/Reply to pick it back up…\n● Waiting for you/)

    await chat.tmux('resize-window', '-x', '40')
    await chat.press('C-d')
    await chat.sees('exit 0 icanon')
    expect(await chat.screen('-J')).not.toMatch(/❯|──|Goes in/)
  })

  test('takes typing while the agent writes, and Esc stops it and holds what waits', async () => {
    const chat = await setUp()
    await chat.say('hang')
    await chat.sees('Still writing')
    await chat.say('/busy parallel aside')
    await chat.sees('Heard ["aside"]')
    await chat.say('later')
    await chat.sees('#3 · queued  later')
    await chat.type('a draft')
    await chat.press('Escape')
    await chat.sees(/Held.*#3\n─+\n❯ a draft\n● Stopped by you/)
    const screen = await chat.screen()
    for (const text of ['First line.', 'Still writing', 'Heard ["aside"]']) expect(screen.split(text)).toHaveLength(2)

    await chat.press('C-c')
    await chat.enter('/release')
    await chat.sees('Heard ["later"]')
  })

  test('approves only by code, and runs an undo window early on request', async () => {
    const chat = await setUp()
    await chat.say('deploy')
    await chat.sees(/Why: The tests pass\.\n│ deploy: \{"to":"production"\}[\s\S]*Awaiting your approval/)
    await chat.press('Enter')
    await chat.enter('/approve')
    await chat.sees(/❯ \/approve\n {2}Nothing was decided/)
    expect((await chat.view()).actions[0]?.state).toBe('awaiting_approval')
    await chat.press('Tab', 'Tab')
    await chat.enter('{"to":"staging"}')
    await chat.sees(/✓ Done: deploy to staging .*approved by operator[\s\S]*│ now on staging\n\n {2}It was done\./)

    await chat.say('mail')
    await chat.sees(/Runs in \d+s ━+.* email Bob/)
    await chat.enter('/go')
    await chat.sees('✓ Done: email Bob')
  })

  test('answers a question, concludes, and keeps a refused message in the composer', async () => {
    const chat = await setUp()
    await chat.say('question')
    await chat.sees(/\? Which region\? {2}Q1\n│ A\) Europe\n│ B\) Asia/)
    await chat.enter('/answer b: it is closer')
    await chat.sees(/Q1 answered: Asia: it is closer[\s\S]*You chose Asia\./)
    await chat.enter('/conclude fixed The fix holds')
    await chat.sees('● Concluded')
    expect((await chat.view()).verdict).toMatchObject({ outcome: 'fixed', rationale: 'The fix holds' })
    await chat.enter('one more')
    await chat.sees(/❯ one more\n {2}This session is concluded/)
    await chat.press('C-u')
    await chat.enter('/restart the server')
    await chat.sees('/restart takes nothing after it')
    await chat.press('C-u')
    await chat.enter('/restart')
    await chat.sees(/── Session \w+ ──[\s\S]*● Not started/)
  })

  test('keeps the batch open while somebody types', async () => {
    const chat = await setUp({}, { config: {}, clock: virtualClock() })
    await chat.enter('one')
    await chat.sees('Goes in')
    const waitMs = async () => {
      const { batches, messages } = await chat.view()
      return Date.parse(batches[0].dueAt) - Date.parse(messages[0].at)
    }
    expect(await waitMs()).toBe(2000)
    await chat.type('and')
    await expect.poll(waitMs).toBe(5000)
    // Erasing a typo must not close it.
    await chat.press('C-u')
    await chat.sees(/❯ (?!and)/)
    expect(await waitMs()).toBe(5000)
  })

  test("prints no colour under NO_COLOR, and nobody's escape sequences", async () => {
    const chat = await setUp({ NO_COLOR: '1' })
    await chat.say('escape')
    await chat.sees('before␛]0;title␇␛[2J<U+009B>1Aafter')
    expect(await chat.screen('-e')).not.toContain('\x1b')
    expect(await chat.tmux('display', '-p', '#{pane_title}')).not.toBe('title\n')
  })
})
