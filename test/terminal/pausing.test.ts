import { describe, expect, test } from 'vitest'
import type { Agent } from '../../src/index.ts'
import { programs } from '../support/programs.ts'
import { slowLink } from '../support/slow-link.ts'
import agent from './agent.ts'
import { run } from './cli.ts'
import { openDesk, PATIENT } from './desk.ts'
import { openChat } from './tmux.ts'

/** `SCREENS=1` prints each screen that a test looks at. */
async function chatAt({ url, env }: { url: string; env?: NodeJS.ProcessEnv }) {
  const chat = await openChat(['--url', url, '--session', 's'], env)
  const say = (text: string) => chat.enter(text).then(() => chat.press('Enter'))
  const sees = async (text: string | RegExp) => {
    await chat.sees(text)
    if (process.env.SCREENS) console.log(await chat.screen())
  }
  return { ...chat, say, sees }
}

const looping: Agent = {
  name: 'looping',
  tools: { look: { gate: 'none', run: () => 'seen' } },
  step: (step) => step.propose('look', {}),
}

test('pause and resume go on past a session that refuses', async () => {
  const { url, runtime, asPat } = await openDesk()
  const paused = await run(['pause', 'missing', 's'], { url })
  expect(paused).toMatchObject({ code: 1, stdout: 'Paused s.\n', stderr: expect.stringMatching(/^missing: /) })
  expect(await run(['resume', '--restored'], { url })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('No session'),
  })
  expect((await run(['resume', 's'], asPat)).stderr).toContain('You can only resume what you paused')
  expect((await run(['resume'], { url })).stderr).toContain('Give either')
  expect((await runtime.view('s')).status).toBe('paused')
  expect(await run(['resume', 's'], { url })).toMatchObject({ code: 0, stdout: 'Resumed s.\n' })
  expect((await runtime.view('s')).paused).toBeNull()
})

describe('in a pipe', () => {
  test('a pause at the limit of steps ends the chat with its own code, and /resume grants more', async () => {
    const { url, runtime } = await openDesk({ agent: looping, config: { ...PATIENT, limits: { steps: 2 } } })
    const { code, stderr } = await run(['chat', '-s', 's'], { url, input: 'go\n/resume\n' })
    expect(code).toBe(2)
    expect(stderr).toContain('Resuming grants as many steps again.\nResume it with: turnwise resume s\n')
    expect((await runtime.view('s')).actions).toHaveLength(4)
    expect((await run(['sessions', '--needs-you'], { url })).stdout).toMatch(/Paused .* Resume: The turn reached/)
  })

  test('what is running finishes before the chat ends, and a participant is told that their message is kept', async () => {
    const { url, runtime, asPat } = await openDesk()
    const input = 'slowly\n/release\n/pause\n'
    expect(await run(['chat', '-s', 's'], { url, input })).toMatchObject({ code: 2, stdout: 'At last.\n' })
    const { code, stderr } = await run(['chat', '-m', 'hello?'], asPat)
    expect(code).toBe(2)
    expect(stderr).toContain('operator paused this session. Your messages are kept until it goes on.')
    expect((await runtime.view('s')).messages.at(-1)).toMatchObject({ text: 'hello?', state: 'queued' })
  })
})

describe.skipIf(!programs.tmux)('in a terminal', () => {
  test('/pause freezes a window and keeps messages, and the word "pause" is a stop', async () => {
    const chat = await chatAt(await openDesk())
    await chat.say('mail')
    await chat.sees('Runs in')
    await chat.enter('/pause')
    await chat.enter('later')
    await chat.sees(
      /Held until resumed {2}email Bob\n.*#2 · kept {2}later\n‖ You paused[\s\S]*● Paused by you · \/resume/,
    )
    expect(await chat.screen()).not.toMatch(/Runs in|Goes in/)
    await chat.enter('/withdraw')
    await chat.enter('/resume')
    await chat.sees('Runs in')
    await chat.enter('pause')
    await chat.sees('● Stopped by you')

    await chat.say('deploy')
    await chat.sees(/\/approve \d{4}/)
    await chat.enter('/pause')
    await chat.enter(/\/approve \d{4}/.exec(await chat.screen())?.[0] ?? '')
    await chat.sees('Starts on resuming  deploy to production')
    await chat.enter('/resume')
    await chat.sees('It was done.')
  })

  test('a card that was sent back is printed anew, and only its new code approves it', async () => {
    let onDisk = 'old line'
    const preview = () => ({ kind: 'diff', text: `-${onDisk}\n+new line` }) as const
    const deploy = { gate: 'approve', describe: () => 'write a file', preview, run: () => 'written' } as const
    const desk = await openDesk({ agent: { ...agent, tools: { deploy } } })
    const chat = await chatAt(desk)
    const code = async () => (await desk.runtime.view('s')).actions[0].code
    await chat.say('deploy')
    await chat.sees('Approve?')
    const first = await code()
    onDisk = 'changed by hand'
    await chat.enter(`/approve ${first}`)
    await chat.sees(/-old line[\s\S]*-changed by hand[\s\S]*shown again, because it has changed[\s\S]*Approve\?/)
    await chat.enter(`/approve ${first}`)
    await chat.sees('Nothing was decided')
    await chat.press('C-c')
    await desk.runtime.update('s', { mode: 'guided' })
    await chat.sees('guided mode')
    await chat.enter(`/allow ${await code()}`)
    await chat.sees('no effect in guided mode')
    await chat.press('C-c')
    await chat.enter(`/approve ${await code()}`)
    await chat.sees('It was done.')
    expect((await chat.screen()).match(/▸ write a file/g)).toHaveLength(2)
  })

  test.each(['Escape', 'stop', '/stop'])('%s passes lines that are on their way, and holds them', async (how) => {
    const { url, runtime } = await openDesk()
    const link = await slowLink(url, (_, body) => body.includes('a long paste'))
    const chat = await chatAt(link)
    await chat.say('hang')
    await chat.sees('Still writing')
    await chat.say('a long paste')
    await chat.say('and more')
    await (how === 'Escape' ? chat.press(how) : chat.enter(how))
    await chat.sees('● Stopped by you')
    expect((await runtime.view('s')).messages).toHaveLength(1)
    link.open()
    await chat.sees(/Held.*: #2, #3/)
    expect((await runtime.view('s')).turns).toHaveLength(1)
  })

  test('a stop that may have been a request is sent on with /release', async () => {
    const chat = await chatAt(await openDesk())
    await chat.say('hang')
    await chat.sees('Still writing')
    await chat.enter('kill the process')
    await chat.sees(/taken for a stop[\s\S]*\/release sends on.*#2/)
    await chat.enter('/release')
    await chat.sees('Heard ["kill the process"]')
  })
})
