import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { acpAgent } from '../../src/agents/acp/index.ts'
import { spawnServer } from '../support/server.ts'
import { acpRuntime, driverOf, isAlive, logIn, pidIn, STUB } from './acp-support.ts'

describe('a turn', () => {
  test('shows text, thoughts, the plan and tool calls with their diffs', async () => {
    const { say } = await acpRuntime()
    const diffOf = (path: string) => [{ kind: 'diff', text: `--- ${path}\n+++ ${path}\n@@ -1,1 +1,1 @@\n-old\n+new\n` }]
    const activities = [
      { kind: 'plan', title: 'Plan: 1 of 2 done', details: [{ text: '[x] Read\n[~] Fix' }] },
      { kind: 'tool', title: 'Without asking: Edit /a.txt', state: 'done', details: diffOf('/a.txt') },
      { kind: 'tool', title: 'Without asking: Edit /b.txt', state: 'done', details: diffOf('/b.txt') },
    ]
    expect(await say('tour')).toMatchObject({
      state: 'done',
      text: 'Before.\n\nAfter.',
      steps: [{ thought: 'Let me see.', activities }],
    })
  })

  test('passes attachments and provider keys, but not our token', async () => {
    vi.stubEnv('TURNWISE_TOKEN', 'ours').stubEnv('SOME_API_KEY', 'theirs')
    onTestFinished(() => void vi.unstubAllEnvs())
    const { say, log } = await acpRuntime({ env: { EXTRA: '1' } })
    const attachments = [
      { url: 'data:image/png;base64,AAAA', mediaType: 'image/png' },
      { url: 'file:///spec.pdf', mediaType: 'application/pdf', name: 'spec' },
      { url: 'data:text/plain,two%20words', mediaType: 'text/plain', name: 'a.txt' },
    ]
    await say('look', { attachments })
    const [{ prompt, env }] = log('prompt')

    expect(prompt).toMatchObject([
      { text: 'look' },
      { type: 'image', data: 'AAAA' },
      { type: 'resource_link', uri: 'file:///spec.pdf' },
      { text: '\n\nAttached as a.txt:\ntwo words' },
    ])
    expect(['SOME_API_KEY', 'EXTRA', 'TURNWISE_TOKEN'].filter((name) => env.includes(name))).toEqual([
      'SOME_API_KEY',
      'EXTRA',
    ])
  })

  test('with steering, a message joins the open prompt', async () => {
    const { send, say, written } = await acpRuntime({ steering: true })
    await send('linger')
    await written('Working.')
    expect(await say('more')).toMatchObject({ number: 1, text: 'Working.Heard more.', steps: [{ state: 'done' }] })
  })

  test('a side question goes to another process, with the conversation', async () => {
    const { send, written, log } = await acpRuntime()
    await send('linger')
    await written('Working.')
    await send('aside', { whileBusy: 'parallel' })
    await written('Working.\n\nHeard aside.')

    expect(log('prompt')[1].text).toContain('operator: "linger"')
    await expect.poll(() => log('prompt').map(({ pid }) => isAlive(pid))).toEqual([true, false])
  })
})

describe('a permission request', () => {
  test('waits for approval without counting as a hang, and is allowed once', async () => {
    const { runtime, say, settled, log } = await acpRuntime({ silenceTime: '1500ms' })
    const { action, actionId } = await say('permit')
    expect(action).toMatchObject({
      state: 'awaiting_approval',
      description: 'run npm test',
      preview: { kind: 'command', text: 'npm test' },
    })
    await new Promise((resolve) => setTimeout(resolve, 2000))
    expect(log('permission')).toEqual([])
    await runtime.approve('s', actionId)

    expect(await settled()).toMatchObject({ state: 'done', action: { state: 'done', output: '3 passed' } })
    expect(log('permission')).toMatchObject([{ choice: 'id-allow_once' }])
  })

  test('is rejected, and the agent gets the reason', async () => {
    const { runtime, say, settled, log } = await acpRuntime()
    await runtime.reject('s', (await say('permit')).actionId, { reason: 'use the linter' })

    expect(await settled()).toMatchObject({ number: 1, text: 'Heard linter.', action: { state: 'rejected' } })
    expect(log('permission')).toMatchObject([{ choice: 'id-reject_once' }])
  })

  test('is superseded by a message, which the agent gets in the same turn', async () => {
    const { say, send, written, settled } = await acpRuntime()
    await say('permit')
    await send('do something else')
    await written('Heard else.')
    expect(await settled()).toMatchObject({ number: 1, action: { state: 'superseded' } })
  })

  test('gets the undo window if its kind is configured so, and never a standing permission', async () => {
    const { say, log } = await acpRuntime({ gates: { execute: 'undo' } })
    expect((await say('permit')).action).toMatchObject({ gate: 'undo', state: 'done' })
    expect((await say('forever')).action).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('just once'),
    })
    expect(log('permission')).toMatchObject([{ choice: 'id-allow_once' }, { choice: 'id-reject_once' }])
  })

  test("that reuses a finished call's id takes neither its gate, its arguments nor its result", async () => {
    const { runtime, say, settled } = await acpRuntime({ gates: { read: 'none' } })
    const { action, actionId } = await say('reuse')
    expect(action).toMatchObject({ description: 'Wipe', state: 'awaiting_approval', args: { title: 'Wipe' } })
    await runtime.approve('s', actionId)
    expect((await settled()).action).toMatchObject({ state: 'done', output: 'wiped' })
  })

  test('may come twice for one call, and both actions get its result', async () => {
    const { say, view } = await acpRuntime({ gates: { read: 'undo' } })
    await say('twice')
    await expect.poll(async () => (await view()).actions).toMatchObject([{ output: 'wiped' }, { output: 'wiped' }])
  })

  test('is cancelled by a stop', async () => {
    const { runtime, say, log } = await acpRuntime()
    await say('permit')
    await runtime.stop('s')
    await expect.poll(() => [log('cancel').length, log('permission')[0]?.choice]).toEqual([1, 'cancelled'])
  })
})

describe('a stop', () => {
  test('cancels the prompt, and the next one tells of the messages that were held', async () => {
    const { runtime, send, say, written, log } = await acpRuntime({ cancelTime: '60s' })
    await send('linger')
    await written('Working.')
    await send('for two')
    await runtime.stop('s')
    await say('make it three')

    const [first, second] = log('prompt')
    expect(second.text).toBe(
      'Earlier in this conversation, for context only:\noperator (on hold after a stop): "for two"\n\nmake it three',
    )
    expect(second.pid).toBe(first.pid)
  })

  test('ends an agent that ignores it, and the session goes on', async () => {
    const { runtime, send, say, written, log } = await acpRuntime({ cancelTime: '100ms' })
    await send('hang')
    await written('Hm.')
    await runtime.stop('s')

    expect(await say('hello')).toMatchObject({ state: 'done', text: 'Heard hello.' })
    expect(isAlive(log('prompt')[0].pid)).toBe(false)
  })
})

describe('a fault fails the turn with its cause, and the next turn works', () => {
  test.each([
    ['crash', 'Last words.', 'node exited with code 3. Its last error output: out of cheese'],
    ['garbage', 'Hm.', expect.stringMatching(/^node was silent .* outside the protocol: "Segmentation fault"$/)],
    ['hang', 'Hm.', 'node was silent for 1500ms, so it was ended.'],
    ['error', '', 'node reported an error: the model is overloaded'],
    ['refusal', '', 'node refused to go on.'],
  ])('%s', async (word, text, cause) => {
    const { say } = await acpRuntime({ silenceTime: '1500ms' })
    expect(await say(word)).toMatchObject({ state: 'failed', text, cause, status: 'awaiting_operator' })
    expect(await say('hello')).toMatchObject({ state: 'done', text: 'Heard hello.' })
  })
})

test.each([
  ['mute', '300ms', 'node did not answer over the Agent Client Protocol within 300ms.'],
  ['future', '60s', 'node speaks version 9 of the Agent Client Protocol, and Turnwise speaks version 1.'],
  ['locked', '60s', 'node needs you to log in first: Run "stub login".'],
])('an agent that is %s fails the turn at its start', async (trait, startTime, cause) => {
  const { say } = await acpRuntime({ command: [...STUB, trait], startTime })
  expect(await say('hello')).toMatchObject({ state: 'failed', cause })
})

describe('a session whose process has ended', () => {
  test.each([
    [['loads'], 'two'],
    [
      ['loads', 'forgetful'],
      'Earlier in this conversation, for context only:\noperator: "one"\nyou: "Heard one."\n\ntwo',
    ],
    [[], 'Earlier in this conversation, for context only:\noperator: "one"\nyou: "Heard one."\n\ntwo'],
  ])('is loaded, or else retold, by an agent with the traits %j', async (traits, text) => {
    const { say, log } = await acpRuntime({ command: [...STUB, ...traits], idleTime: '1ms' })
    await say('one')
    await expect.poll(() => isAlive(log('prompt')[0].pid)).toBe(false)

    expect((await say('two')).text).toBe('Heard two.')
    const [first, second] = log('prompt')
    expect(second.text).toBe(text)
    expect(second.sessionId === first.sessionId).toBe(text === 'two')
  })
})

describe('processes', () => {
  test('start one at a time until one has got through its first start', async () => {
    const { runtime } = await acpRuntime({ command: [...STUB, 'migrates'] })
    const turns = await Promise.all(['a', 'b', 'c'].map((id) => driverOf(runtime, id).say(id)))
    expect(turns.map(({ text }) => text)).toEqual(['Heard a.', 'Heard b.', 'Heard c.'])
  })

  test('are bounded: a session waits for a busy one, and then takes its place', async () => {
    const { runtime, send, written, log } = await acpRuntime({ processes: 1 })
    await send('linger')
    await written('Working.')
    const other = driverOf(runtime, 'other')
    await other.send('hello')
    await runtime.stop('s')

    expect((await other.settled()).text).toBe('Heard hello.')
    await expect.poll(() => log('prompt').map(({ pid }) => isAlive(pid))).toEqual([false, true])
  })

  test('end with their session, which the agent is asked to delete too', async () => {
    const { runtime, say, log } = await acpRuntime()
    await say('hello')
    await runtime.delete('s')

    const [{ pid, sessionId }] = log('prompt')
    expect(log('delete')).toMatchObject([{ sessionId }])
    expect(isAlive(pid)).toBe(false)
  })

  test.each([
    ['stop', undefined],
    ['close', undefined],
    ['stop', false],
  ] as const)('leave no command behind after %s, even one that ignores TERM (sandbox: %s)', async (way, sandbox) => {
    const { runtime, send, view, workdir } = await acpRuntime({ sandbox })
    await send('command')
    const pid = await pidIn(workdir)
    await expect.poll(async () => (await view()).turns[0]?.steps[0]?.activities).toMatchObject([{ state: 'running' }])
    expect(isAlive(pid)).toBe(true)
    await (way === 'stop' ? runtime.stop('s') : runtime.close())
    await expect.poll(() => isAlive(pid)).toBe(false)
  })

  test('do not outlive a server that is killed, whose turn then says that it may have taken effect', async () => {
    const args = ['--agent', 'acp', '--', ...STUB]
    const { dir, request, kill } = await spawnServer({ args })
    await request('POST', '/sessions/s/messages', { text: 'command', now: true })
    const pids = [await pidIn(dir), logIn(dir, 'prompt')[0].pid]
    expect(pids.map(isAlive)).toEqual([true, true])
    await kill('SIGKILL')
    await expect.poll(() => pids.map(isAlive)).toEqual([false, false])

    const again = await spawnServer({ args, dir })
    await expect
      .poll(async () => (await again.request('GET', '/sessions/s')).body.turns)
      .toMatchObject([{ state: 'failed', cause: expect.stringContaining('may have taken effect') }])
    expect(logIn(dir, 'prompt')).toHaveLength(1)
  })
})

test.each([
  [{ command: [] }, 'Give the command that starts the agent, as in "turnwise serve --agent acp -- opencode acp"'],
  [{ command: ['no-such-agent'] }, 'There is no program "no-such-agent" to run: install it, or give its full path.'],
  [{ command: [import.meta.dirname] }, 'There is no program'],
  [{ command: STUB, workdir: '/no/such/folder' }, 'there is no folder /no/such/folder'],
  [{ command: STUB, gates: { write: 'undo' } }, 'acp.gates.write: unknown key'],
])('the options %j are refused at the start', async (options, message) => {
  await expect(acpAgent(options as never)).rejects.toThrow(message)
})
