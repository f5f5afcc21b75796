import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import type { AcpOptions } from '../../src/agents/acp/index.ts'
import { acpRuntime } from './acp-support.ts'
import type { ScriptLine } from './stub-agent.ts'

const PASSING = { gates: { execute: 'undo' } } as const
const UNKNOWN = { state: 'interrupted', reason: expect.stringContaining('may have taken effect') }

async function scripted(lines: ScriptLine[], options: Partial<AcpOptions> = {}) {
  const agent = await acpRuntime(options)
  writeFileSync(join(agent.workdir, 'script.json'), JSON.stringify(lines))
  await agent.send('script')
  return {
    ...agent,
    make: (file: string) => writeFileSync(join(agent.workdir, file), ''),
    activities: async () => (await agent.view()).turns[0]?.steps[0]?.activities,
  }
}

describe('a line that is not the protocol', () => {
  test.each([
    ['Settings loaded.\n', 'Settings loaded.'],
    ['\u001b[32mReady\u001b[0m\r\n', 'Ready'],
    ['{"level":30}\n', '{"level":30}'],
    ['null\n', 'null'],
    ['Loading... ', 'Loading...'],
  ])('such as %j is logged and skipped', async (BANNER, line) => {
    const { say, logged } = await acpRuntime({ env: { BANNER } })
    expect((await say('hello')).text).toBe('Heard hello.')
    expect(logged).toMatchObject([{ line }])
  })

  test('is skipped within a turn, also if it quotes a message', async () => {
    const quoted = 'sent: {"jsonrpc":"2.0","id":2,"result":{"stopReason":"refusal"}}\n'
    const { settled } = await scripted([{ print: quoted }, { print: '\u001b]0;my agent\u0007' }])
    expect(await settled()).toMatchObject({ state: 'done', text: 'Played.' })
  })
})

test('a request that the agent withdraws is cancelled while the turn goes on', async () => {
  const { settled, make, view, log } = await scripted([{ ask: {}, withdraw: 'now' }, { after: 'end' }])
  expect((await settled()).action?.state).toBe('awaiting_approval')
  make('now')
  await expect.poll(() => log('permission')).toMatchObject([{ outcome: 'cancelled' }])
  expect(await view()).toMatchObject({ turns: [{ state: 'live' }], actions: [{ state: 'cancelled' }] })
})

describe('an allowed call', () => {
  const failure = { state: 'failed', reason: 'The command exited with code 1.', output: 'no\n' }
  test.each<[ScriptLine['tell'], object]>([
    [{ status: 'failed', rawOutput: { formatted_output: 'no\n', exit_code: 1 } }, failure],
    [{ status: 'completed', rawOutput: { stdout: '', stderr: 'no\n', exitCode: 1 } }, failure],
    [{ status: 'completed', rawOutput: { output: 'no\n', metadata: { exit: 1 } } }, failure],
    [
      { status: 'completed', rawOutput: { output: 'half', metadata: { exit: null } } },
      { ...UNKNOWN, output: 'half' },
    ],
    [{ status: 'failed', rawOutput: { exit_code: 137 } }, UNKNOWN],
    [
      { status: 'in_progress', rawOutput: 'half' },
      { ...UNKNOWN, output: 'half' },
    ],
    [
      { status: 'failed', rawOutput: 'no such file' },
      { state: 'failed', reason: 'no such file' },
    ],
    [
      { status: 'completed', rawOutput: { aggregated_output: 'ok', stdout: 'ok', exit_code: 0 } },
      { state: 'done', output: 'ok' },
    ],
    [
      { status: 'completed', rawOutput: { rows: 3 } },
      { state: 'done', output: '{"rows":3}' },
    ],
  ])('whose last word is %j is recorded as %j', async (tell, action) => {
    const { settled, runtime } = await scripted([{ ask: {} }, { tell }], PASSING)
    expect((await settled()).action).toMatchObject(action)
    expect(runtime.problems()).toEqual([])
  })

  test('may have taken effect if the agent dies', async () => {
    const { settled } = await scripted([{ ask: {} }, { exit: true }], PASSING)
    expect(await settled()).toMatchObject({ state: 'failed', action: UNKNOWN })
  })

  test('is known again under another id', async () => {
    const lines: ScriptLine[] = [
      { tell: { status: 'in_progress' } },
      { ask: { toolCallId: 'other' } },
      { tell: { status: 'completed' } },
    ]
    const { settled, runtime } = await scripted(lines, PASSING)
    expect((await settled()).action?.state).toBe('done')
    expect(runtime.problems()).toEqual([])
  })
})

describe('a call that the agent never asks about', () => {
  const PROBLEM = [{ message: expect.stringMatching(/^node .* without asking, in the session "s"/) }]

  test.each<[ScriptLine['tell'], string]>([
    [{ status: 'completed' }, 'done'],
    [{ status: 'completed', kind: 'delete' }, 'done'],
    [{ status: 'failed', rawOutput: { exit_code: 2 } }, 'failed'],
    [{ status: 'in_progress' }, 'running'],
  ])('such as %j is told to operators while the turn is live', async (tell, state) => {
    const { runtime, activities } = await scripted([{ tell }, { after: 'end' }])
    await expect.poll(activities).toMatchObject([{ title: 'Without asking: Tests', state }])
    expect(runtime.problems()).toMatchObject(PROBLEM)
  })

  test.each<[ScriptLine['tell'], Partial<AcpOptions>]>([
    [{ status: 'completed', kind: 'read' }, {}],
    [{ status: 'failed', rawOutput: { error: 'A rule denies it.' } }, {}],
    [{ status: 'completed' }, { gates: { execute: 'none' } }],
  ])('such as %j is no problem with the options %j', async (tell, options) => {
    const { runtime, settled } = await scripted([{ tell: { status: 'in_progress' } }, { tell }], options)
    await settled()
    expect(runtime.problems()).toEqual([])
  })

  test('has neither failed nor succeeded if the agent dies', async () => {
    const { settled, activities, runtime } = await scripted([{ tell: { status: 'in_progress' } }, { exit: true }])
    await settled()
    const details = [{ text: expect.stringContaining('may have taken effect') }]
    expect(await activities()).toMatchObject([{ state: 'running', details }])
    expect(runtime.problems()).toMatchObject(PROBLEM)
  })

  test('is no longer a problem if the agent was only slow to ask', async () => {
    const { runtime, make, settled } = await scripted([{ tell: { status: 'in_progress' } }, { after: 'now', ask: {} }])
    await expect.poll(() => runtime.problems()).toMatchObject(PROBLEM)
    make('now')
    await settled()
    expect(runtime.problems()).toEqual([])
  })

  test('is like one that it runs without waiting for the answer', async () => {
    const lines: ScriptLine[] = [
      { ask: {}, goesOn: true },
      { after: 'now', tell: { status: 'completed' } },
      { after: 'end' },
    ]
    const { runtime, make, settled, activities } = await scripted(lines)
    await settled()
    make('now')
    await expect.poll(activities).toMatchObject([{ title: 'Without asking: Tests', state: 'done' }])
    expect(runtime.problems()).toMatchObject(PROBLEM)
  })
})

describe("a session's mode", () => {
  const modes = (...ids: string[]) => ({
    modes: { currentModeId: ids[0], availableModes: ids.map((id) => ({ id, name: id })) },
  })
  const options = ['agent', 'read-only'].map((value) => ({ value, name: value }))
  const option = { id: 'm', name: 'Mode', category: 'mode', type: 'select', currentValue: 'agent', options }

  test.each([
    [modes('bypassPermissions', 'default'), false, ['default']],
    [modes('auto', 'read-only'), false, ['read-only']],
    [{ configOptions: [option] }, false, ['read-only']],
    [modes('plan', 'default'), false, []],
    [modes('yolo', 'default'), true, []],
  ])('%j, with ownPermissions %j, is set to %j', async (offered, ownPermissions, expected) => {
    const { say, log } = await acpRuntime({ env: { MODES: JSON.stringify(offered) }, ownPermissions })
    await say('hello')
    expect(log('mode').map(({ mode }) => mode)).toEqual(expected)
  })
})
