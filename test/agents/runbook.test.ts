import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { runbookAgent } from '../../src/agents/runbook/index.ts'
import { readRunbook } from '../../src/agents/runbook/load.ts'
import { RunbookProgress } from '../../src/agents/runbook/progress.ts'
import { initialState } from '../../src/core/state/index.ts'
import { evolve } from '../../src/extended-core.ts'
import type { Config } from '../../src/index.ts'
import { toolUiPart } from '../../src/server/protocols/ai-sdk/messages.ts'
import { historyOf } from '../../src/view/history.ts'
import { transcriptMarkdown } from '../../src/view/markdown/transcript.ts'
import { emptyView, reduceView } from '../../src/view/reduce.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'
import { CUSTOMER, chatWith, SESSION, STAFF } from './support.ts'

async function withRunbook(checks: string, config: Config = { mode: 'auto' }) {
  const workdir = tempDir()
  const file = join(workdir, 'runbook.yaml')
  writeFileSync(file, `checks:${checks}`)
  const chat = await chatWith(runbookAgent({ file, workdir }), config)
  const ran = async () => (await chat.view()).actions.map(({ args, state }) => `${Object(args).name} ${state}`)
  const recommended = async () => (await chat.view()).recommendation?.outcome
  return { ...chat, workdir, file, ran, recommended }
}

const TWO = `
  - { name: one, command: echo first }
  - { name: two, command: test -e ready }`

describe('the sample runbook', () => {
  it('says what it is and what to try', async () => {
    const agent = runbookAgent()
    const text = await (await chatWith(agent)).say('hello')
    expect(text).toBe(agent.greeting)
    expect(text).toMatch(/no model.*`disk`.*`no, disk instead`/s)
  })

  it('runs three quick messages as one turn', async () => {
    const chat = await chatWith(runbookAgent())
    for (const text of ['check the system', 'and load', 'memory too']) await chat.send(text, { now: false })
    await chat.clock.advance('10s')
    await chat.actions('undo_window', 'undo_window', 'undo_window')
    await chat.clock.advance('7s')
    expect(await chat.reply()).toMatch(/\*\*system\*\* passed.*\*\*load\*\* passed.*\*\*memory\*\* passed/s)
    expect(await chat.view()).toMatchObject({ turns: [{ state: 'done' }], recommendation: null })
  })

  it('takes a correction in the undo window', async () => {
    const chat = await chatWith(runbookAgent())
    await chat.send('memory')
    await chat.actions('undo_window')
    await chat.send('no, disk instead')
    await chat.actions('superseded', 'undo_window')
    await chat.clock.advance('7s')
    expect(await chat.reply()).toMatch(/\*\*disk\*\* (passed|failed).*Filesystem/s)
    expect(await chat.states()).toEqual(['superseded', 'done'])
  })

  it('has a long check to approve and stop, and can take it up again', async () => {
    const chat = await chatWith(runbookAgent())
    await chat.send('watch')
    const [watch] = await chat.actions('awaiting_approval')
    await chat.send(`approve ${watch?.code}`)
    await expect
      .poll(async () => chat.clock.advance('1s').then(async () => (await chat.view()).actions[0]?.liveOutput))
      .toMatch(/^1\/60 /)
    await chat.send('stop')
    await chat.actions('interrupted')
    await chat.send('continue')
    await chat.actions('interrupted', 'awaiting_approval')
  })
})

describe('a runbook', () => {
  it('recommends still_open on a failure, nothing while checks are left, and fixed once all pass', async () => {
    const chat = await withRunbook(TWO)
    await chat.say('one')
    expect(await chat.recommended()).toBeUndefined()
    expect(await chat.say('two')).toContain('**two** failed: it exited with code 1.')
    expect(await chat.recommended()).toBe('still_open')
    await chat.say('one')
    expect(await chat.recommended()).toBe('still_open')
    writeFileSync(join(chat.workdir, 'ready'), '')
    await chat.say('rerun what failed')
    expect(await chat.view()).toMatchObject({ recommendation: { outcome: 'fixed' }, verdict: null })
  })

  it('holds a command to its exit code, output and pattern', async () => {
    const chat = await withRunbook(`
  - { name: a, command: exit 3, expect: { exitCode: 3 } }
  - { name: b, command: true, expect: { exitCode: 3 } }
  - { name: c, command: echo 1.1, expect: { output: 1.10 } }
  - { name: d, command: 'echo Passed.; echo v2', expect: { pattern: ^v3 } }
  - { name: e, command: 'echo x; echo v3 >&2', expect: { pattern: ^v3, output: x } }`)
    expect((await chat.say('all')).match(/^\*\*.*/gm)).toEqual([
      '**a** passed.',
      '**b** failed: it exited with code 0, not 3.',
      '**c** failed: its output lacks "1.10".',
      '**d** failed: its output does not match ^v3.',
      '**e** passed.',
    ])
  })

  it('keeps output inside its fence', async () => {
    const chat = await withRunbook(`\n  - name: a\n    command: echo '\`\`\`'`)
    expect(await chat.say('all')).toContain('````text\n```\n````')
  })

  it('runs nothing after a failed stopOnFailure check, whatever its gate', async () => {
    const chat = await withRunbook(`
  - { name: backup, command: false, stopOnFailure: true }
  - { name: delete, command: touch deleted, gate: none }`)
    expect(await chat.say('all')).toMatch(/\*\*backup\*\* failed.*`continue` to go on with `delete`/s)
    expect(existsSync(join(chat.workdir, 'deleted'))).toBe(false)
    expect(await chat.recommended()).toBe('still_open')
  })

  it('drops a check when the correction names no other', async () => {
    const chat = await withRunbook(TWO, {})
    await chat.send('one')
    await chat.actions('undo_window')
    expect(await chat.say('no, wrong thing')).toContain('I did not run that')
    expect(await chat.ran()).toEqual(['one superseded'])
  })

  it('reports a rejection, and does not propose the check again', async () => {
    const chat = await withRunbook('\n  - { name: one, command: true, gate: approve }', {})
    await chat.send('one')
    const [action] = await chat.actions('awaiting_approval')
    expect(await chat.say(`reject ${action?.code} not today`)).toContain('**one** was rejected. not today')
    expect(await chat.ran()).toEqual(['one rejected'])
  })

  it('in guided mode runs one check, reports, and suggests the next', async () => {
    const chat = await withRunbook(TWO, { mode: 'guided' })
    await chat.send('all')
    const [first] = await chat.actions('awaiting_approval')
    expect(await chat.say(`approve ${first?.code}`)).toMatch(/\*\*one\*\* passed.*I'd try `two` next\.$/s)
    await chat.send('yes')
    await expect.poll(chat.ran).toEqual(['one done', 'two suggested', 'two awaiting_approval'])
  })

  it('only answers in a parallel round', async () => {
    const chat = await withRunbook(TWO, {})
    await chat.send('one')
    await chat.actions('undo_window')
    await chat.send('what does two do?', { whileBusy: 'parallel' })
    await chat.clock.advance('7s')
    expect(await chat.reply()).toMatch(/\*\*one\*\* passed.*test -e ready/s)
    expect(await chat.ran()).toEqual(['one done'])
  })
})

describe('the record of a check', () => {
  it('is a failure with its output, and the gated checks after it still run', async () => {
    const chat = await withRunbook(`
  - { name: one, command: echo why; exit 1 }
  - { name: two, command: true }`)
    expect(await chat.say('all')).toContain('**one** failed: it exited with code 1.\n\n```text\nwhy\n```')
    await chat.runtime.conclude(SESSION, { outcome: 'still_open' })
    const view = await chat.view()
    expect(view.actions).toMatchObject([
      { state: 'failed', reason: 'The check failed: it exited with code 1.', output: 'why\n' },
      { state: 'done' },
    ])
    expect(transcriptMarkdown(view)).toContain('- run the check "one" (failed)\n- run the check "two" (done)')
    expect(toolUiPart(view.actions[0])).toMatchObject({
      state: 'output-error',
      errorText: expect.stringContaining('why'),
    })
  })

  it.each([
    ['killed', 'kill -KILL $$'],
    ['timed out', 'sleep 60'],
  ])('is unknown if it was %s, and its earlier pass no longer counts', async (_, command) => {
    const chat = await withRunbook(`
  - { name: one, command: 'test ! -e bad || ${command}', timeout: 5s }
  - { name: two, command: true }`)
    await chat.say('one')
    writeFileSync(join(chat.workdir, 'bad'), '')
    await chat.send('one')
    if (command.startsWith('sleep')) await chat.actions('done', 'running').then(() => chat.clock.advance('5s'))
    await chat.actions('done', 'interrupted')
    expect(await chat.reply()).toContain('**one** was cut off, so its outcome is unknown.')
    expect(await chat.recommended()).toBeUndefined()
    await chat.say('two')
    expect(await chat.recommended()).toBeUndefined()
  })

  async function approvedAs(command: string) {
    const chat = await withRunbook(
      '\n  - { name: unit, description: run the tests, command: exit 2, gate: approve }',
      {},
    )
    await chat.send('unit')
    const [action] = await chat.actions('awaiting_approval')
    await chat.runtime.approve(SESSION, action.id, { args: { name: 'unit', command } })
    return { ...chat, text: await chat.reply() }
  }

  it('says that another command ran, which is no ground for "fixed"', async () => {
    const chat = await approvedAs('echo ok')
    expect(chat.text).toMatch(
      /\*\*unit\*\* did not run as written.*\$ echo ok\nok.*until `unit` has passed as written/s,
    )
    expect(await chat.recommended()).toBeUndefined()
    await chat.runtime.conclude(SESSION, { outcome: 'fixed' })
    const view = await chat.view()
    expect(view.verdict?.evidence).toMatchObject([
      {
        description: 'run another command in place of the check "unit": echo ok',
        editedTo: '{"name":"unit","command":"echo ok"}',
      },
    ])
    expect(transcriptMarkdown(view)).toMatch(/\(done; edited before approval.*which did not run:.*exit 2/s)
    expect(transcriptMarkdown(view)).not.toContain('run the tests')
  })

  it.each([
    ['false', 'Failed: another command in place of unit.', true],
    ['exit 2', 'Failed: unit.', false],
  ])('approved as %j recommends with %j', async (command, rationale, isEdited) => {
    const { recommendation, citable } = await (await approvedAs(command)).view()
    expect([recommendation?.rationale, 'editedTo' in Object(citable?.latest[0])]).toEqual([rationale, isEdited])
  })

  it.each([
    [{ state: 'done', output: 'Failed: it exited with code 1.\nwhy' }, 'failed'],
    [{ state: 'failed', reason: 'Failed: its output lacks "ok".\nwhy' }, 'failed'],
    [{ state: 'done', output: 'Failed: it was ended by SIGKILL.\nwhy' }, 'interrupted'],
  ] as const)('that an earlier release stored as %j is read as %s', async (stored, state) => {
    const first = await withRunbook(TWO)
    await first.say('one')
    await first.runtime.conclude(SESSION, { outcome: 'fixed' })
    const log = (await first.runtime.log(SESSION)).map((event) =>
      event.type === 'action_settled' ? { ...event, output: undefined, ...stored } : event,
    )
    const view = reduceView(emptyView(SESSION), log)
    expect(view).toMatchObject({ actions: [{ state, output: 'why' }], verdict: { evidence: [{ state }] } })
    expect(log.reduce(evolve, initialState(SESSION)).verdict).toEqual(view.verdict)
    const progress = new RunbookProgress(readRunbook(first.file).checks, historyOf(view))
    expect([...progress.findings.values()]).toMatchObject(state === 'failed' ? [{ state, output: 'why' }] : [])
  })
})

describe('guided mode', () => {
  const UNGATED = `
  - { name: one, command: 'until test -e go; do sleep 0.02; done', gate: none }
  - { name: two, command: true, gate: none }
  - { name: three, command: true, gate: none }`

  it('asks about a check without a gate, and runs one a turn', async () => {
    const chat = await withRunbook(UNGATED, { mode: 'guided' })
    await chat.send('two and three')
    const [two] = await chat.actions('awaiting_approval')
    await chat.say(`approve ${two?.code}`)
    expect(await chat.ran()).toEqual(['two done', 'three suggested'])
  })

  it('does so for the checks that were waiting when it began', async () => {
    const chat = await withRunbook(UNGATED, {})
    await chat.send('all')
    await chat.actions('running', 'ready', 'ready')
    await chat.runtime.update(SESSION, { mode: 'guided' })
    writeFileSync(join(chat.workdir, 'go'), '')
    const [, two] = await chat.actions('done', 'awaiting_approval', 'ready')
    await chat.say(`approve ${two?.code}`)
    expect(await chat.ran()).toEqual(['one done', 'two done', 'three suggested', 'three suggested'])
  })
})

describe('a question in a runbook', () => {
  const WITH_QUESTION = `
  - { name: one, command: true }
  - { name: window, question: Is the window open?, options: [Yes, No], expect: { answer: yes. }, stopOnFailure: true }
  - { name: two, command: true }`

  async function asked() {
    const chat = await withRunbook(WITH_QUESTION)
    await chat.say('all')
    expect(await chat.ran()).toEqual(['one done'])
    const [question] = (await chat.view()).questions
    expect(question).toMatchObject({ text: 'Is the window open?', options: ['Yes', 'No'], state: 'open' })
    const answer = (given: object) => chat.runtime.answer(SESSION, question?.id ?? '', given).then(chat.reply)
    return { ...chat, answer }
  }

  it('holds back the later checks until it is answered', async () => {
    const chat = await asked()
    await chat.say('help')
    await chat.answer({ choice: 'A' })
    expect(await chat.ran()).toEqual(['one done', 'two done'])
    expect(await chat.recommended()).toBe('fixed')
  })

  it('is evidence, with who answered and what', async () => {
    const chat = await asked()
    await chat.runtime.answer(SESSION, (await chat.view()).questions[0].id, { choice: 'B', text: 'it is stuck' }, STAFF)
    await chat.reply()
    await chat.runtime.conclude(SESSION, { outcome: 'still_open' })
    expect(transcriptMarkdown(await chat.view())).toContain('- Is the window open? (answered by sam: No: it is stuck)')
  })

  it('is not asked twice while it is open', async () => {
    const chat = await asked()
    expect(await chat.say('continue')).toContain('needs your answer')
    expect((await chat.view()).questions).toHaveLength(1)
  })

  it.each([
    [{ choice: 'B' }, 'still_open'],
    [{ text: 'ask Ann' }, undefined],
  ])('goes no further on the answer %j', async (given, outcome) => {
    const chat = await asked()
    await chat.answer(given)
    expect(await chat.ran()).toEqual(['one done'])
    expect(await chat.recommended()).toBe(outcome)
  })
})

describe('a participant', () => {
  const MIXED = `
  - { name: status, description: see if the shop is up, command: echo OUTPUT1, expect: { output: WANTED }, participants: true }
  - { name: wipe, description: drop the TABLE, command: echo OUTPUT2 }`
  const NOT_THEIRS = /echo |OUTPUT|WANTED|TABLE/

  it('has no check run by default, and operators see why', async () => {
    const chat = await withRunbook(TWO)
    expect(await chat.sayAs(CUSTOMER, 'all')).toMatch(/^I can only take requests from staff/)
    expect((await chat.view()).turns[0]?.steps[0]?.activities[0]?.title).toContain('participants: true')
    expect(await chat.ran()).toEqual([])
  })

  it('has only the checks that were declared for them, and reads no command or output', async () => {
    const chat = await withRunbook(MIXED)
    expect(await chat.sayAs(CUSTOMER, 'help')).toMatch(/say `all`:\n\n- `status`: see if the shop is up$/)
    expect(await chat.sayAs(CUSTOMER, 'what does status do?')).toBe('- `status`: see if the shop is up')
    expect(await chat.sayAs(CUSTOMER, 'all')).toMatch(/\*\*status\*\* failed\.$/)
    expect([await chat.ran(), await chat.recommended()]).toEqual([['status failed'], undefined])
    expect(await chat.customersView()).not.toMatch(NOT_THEIRS)
  })

  it("reads none in an operator's turn either, where operators still can", async () => {
    const chat = await withRunbook(MIXED)
    await chat.sayAs(CUSTOMER, 'hello')
    for (const text of ['help', 'what does wipe do?', 'all']) await chat.say(text)
    expect(await chat.reply()).toMatch(/\*\*wipe\*\* passed\.$/)
    expect(await chat.customersView()).not.toMatch(NOT_THEIRS)
    const { turns, actions } = await chat.view()
    expect(turns[2]?.steps[0]?.activities[0]?.details?.[0]?.text).toContain('echo OUTPUT2')
    expect(actions[1]?.output).toContain('OUTPUT2')
  })

  it("does not read an operator's reason for a rejection", async () => {
    const chat = await withRunbook('\n  - { name: one, command: echo, gate: approve, participants: true }', {})
    await chat.sayAs(CUSTOMER, 'one')
    await chat.runtime.reject(SESSION, (await chat.view()).actions[0]?.id ?? '', { reason: 'SHADY' }, STAFF)
    expect(await chat.reply()).toMatch(/\*\*one\*\* was rejected\.$/)
  })

  it("cannot leave a check for an operator's next word to run", async () => {
    const chat = await withRunbook(MIXED)
    await chat.sayAs(CUSTOMER, 'wipe')
    await chat.say('again')
    expect(await chat.ran()).toEqual([])
  })

  it('is greeted with only their own checks', async () => {
    const { workdir } = await withRunbook(MIXED)
    const server = await spawnServer({ dir: workdir, args: ['--runbook', 'runbook.yaml'] })
    await server.request('POST', '/sessions', { id: 's' })
    const { token } = (await server.request('POST', '/sessions/s/tokens', { name: 'ann' })).body
    const greetingFor = async (token?: string) =>
      (await server.request('GET', '/info', undefined, token)).body.agent.greeting
    expect(await greetingFor()).toContain('wipe')
    expect(await greetingFor(token)).toMatch(/say `all`:\n\n- `status`: see if the shop is up$/)
  })
})
