import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { LLMock } from '@copilotkit/aimock'
import { describe, expect, onTestFinished, test } from 'vitest'
import { processesWith } from '../sandbox/processes.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'
import { opencodeEnv } from './opencode.ts'

const PATIENT = { timeout: 120_000, interval: 250 }

/** `turnwise serve --agent acp -- opencode acp`, with a model that calls a tool when it is told to. */
async function setUp(permission?: object, isConfined = false) {
  const dir = tempDir()
  const model = new LLMock({ port: 0 })
  const prompts: string[] = []
  const mark = randomUUID()
  const call = (name: string, args: object) => ({ toolCalls: [{ name, arguments: JSON.stringify(args) }] })
  const bash = (command: string) => call('bash', { command, description: 'A command' })
  const when = (words: string) => ({
    predicate: ({ messages }: { messages: unknown[] }) => JSON.stringify(messages.at(-1)).includes(words),
  })
  model.on({ predicate: ({ tools }) => !tools?.length }, { content: 'A title' })
  model.on({ predicate: ({ messages }) => messages.at(-1)?.role === 'tool' }, { content: 'All done.' })
  model.on(when('not that file'), { content: 'Understood.' })
  model.on(when('make a marker'), {
    content: 'Making it.',
    reasoning: 'A marker, then.',
    ...bash('touch marker; echo made'),
  })
  model.on(when('remove it'), bash('rm marker'))
  model.on(when('fail now'), bash('sh -c "echo why; exit 3"'))
  model.on(when('delegate'), call('task', { description: 'Marker', prompt: 'make a marker', subagent_type: 'general' }))
  model.on(when('write notes'), call('write', { filePath: join(dir, 'notes.txt'), content: 'one\n' }))
  for (const name of ['first', 'second'])
    model.on(
      when(`sleep ${name}`),
      bash(`(setsid sh -c 'trap "" TERM; touch ${name}; sleep 120; :' ${mark} &); sleep 120`),
    )
  const beside = join(tempDir(), 'beside')
  const look = `cat turnwise.json .turnwise/server.json; env; sh -c "touch ${beside}"; touch marker`
  model.on(when('look around'), bash(look))
  model.on({ predicate: ({ messages }) => prompts.push(JSON.stringify(messages)) > 0 }, { content: 'I remember.' })
  await model.start()
  onTestFinished(() => model.stop())

  const options = {
    dir,
    args: ['--agent', 'acp', '--', programs.opencode ?? '', 'acp'],
    env: { ...opencodeEnv(tempDir(), model.url, permission), SLACK_BOT_TOKEN: 'of-the-server' },
    config: {
      acp: { gates: { edit: 'undo' }, startTime: '2m' },
      undo: { window: '50ms' },
      addenda: { enabled: false },
      sandbox: isConfined ? { hosts: [new URL(model.url).host] } : undefined,
    },
  }
  let server = await spawnServer(options)
  const post = (path: string, body?: object) => server.request('POST', `/sessions/s/${path}`, body)
  async function settled() {
    const view = async () => (await server.request('GET', '/sessions/s')).body
    await expect.poll(async () => (await view()).status, PATIENT).not.toBe('working')
    const { turns, actions } = await view()
    return { ...turns.at(-1), action: actions.at(-1) }
  }
  const say = (text: string) => post('messages', { text, now: true }).then(settled)
  async function crash() {
    await server.kill('SIGKILL')
    server = await spawnServer(options)
  }
  const problems = async () => (await server.request('GET', '/info')).body.problems
  return { dir, beside, mark, problems, prompts, post, settled, say, crash }
}

describe.skipIf(!programs.opencode)('the real opencode', { timeout: 400_000 }, () => {
  test('runs a command only once it is approved, none through a subagent, and an edit after its undo window', async () => {
    const { dir, problems, post, settled, say } = await setUp()
    expect((await say('delegate')).state).toBe('done')
    expect(existsSync(join(dir, 'marker'))).toBe(false)

    const refused = await say('make a marker')
    expect(refused).toMatchObject({
      text: 'Making it.',
      action: { state: 'awaiting_approval', description: 'run touch marker; echo made' },
    })
    await post(`actions/${refused.action.id}/reject`, { reason: 'not that file' })
    expect(await settled()).toMatchObject({ state: 'done', text: 'Making it.\n\nUnderstood.' })

    const { action } = await say('make a marker')
    expect(existsSync(join(dir, 'marker'))).toBe(false)
    await post('messages', { text: `approve ${action.code}` })
    expect(await settled()).toMatchObject({
      text: 'Making it.\n\nAll done.',
      steps: [{ thought: 'A marker, then.', usage: { inputTokens: expect.any(Number) } }],
      action: { state: 'done', output: 'made\n' },
    })
    expect(existsSync(join(dir, 'marker'))).toBe(true)

    expect((await say('write notes')).action).toMatchObject({
      gate: 'undo',
      state: 'done',
      preview: { kind: 'diff', text: expect.stringContaining('+one') },
    })
    expect(readFileSync(join(dir, 'notes.txt'), 'utf8')).toBe('one\n')
    expect(await problems()).toEqual([])
  })

  test('asks about what its config allows, never runs what that denies, and tells a failure', async () => {
    const { dir, problems, post, settled, say } = await setUp({
      '*': 'allow',
      bash: { 'rm *': 'deny', 'sh *': 'allow' },
    })
    await post(`actions/${(await say('fail now')).action.id}/approve`)
    const failed = { state: 'failed', reason: 'The command exited with code 3.', output: 'why\n' }
    expect((await settled()).action).toMatchObject(failed)

    writeFileSync(join(dir, 'marker'), '')
    expect(await say('remove it')).toMatchObject({ state: 'done', action: failed })
    expect(existsSync(join(dir, 'marker'))).toBe(true)
    expect(await problems()).toEqual([])
  })

  test.each([false, true])("cannot reach the server's keys (confined: %s)", async (isConfined) => {
    const { dir, beside, problems, post, settled, say } = await setUp(undefined, isConfined)
    await post(`actions/${(await say('look around')).action.id}/approve`)
    const { text, action } = await settled()
    expect(text).toBe('All done.')
    expect(action.output).toContain('OPENCODE_PURE=1')
    expect(action.output).not.toMatch(/startTime|"pid"|TURNWISE_TOKEN|of-the-server/)
    expect([existsSync(join(dir, 'marker')), existsSync(beside)]).toEqual([true, !isConfined])
    expect(await problems()).toEqual([])
  })

  test('leaves no daemon behind after a stop or kill -9, and resumes its session', async () => {
    const { dir, mark, prompts, post, settled, say, crash } = await setUp()
    for (const [name, end] of [
      ['first', () => post('stop')],
      ['second', crash],
    ] as const) {
      await post(`actions/${(await say(`sleep ${name}`)).action.id}/approve`)
      await expect.poll(() => existsSync(join(dir, name)), PATIENT).toBe(true)
      expect(processesWith(mark)).not.toEqual([])
      await end()
      await expect.poll(() => processesWith(mark)).toEqual([])
      expect((await settled()).action.state).toBe('interrupted')
    }

    expect((await say('what did I ask?')).text).toBe('I remember.')
    expect(prompts.at(-1)).toContain('sleep first')
    expect(prompts.at(-1)).not.toContain('Earlier in this conversation')
  })
})
