import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { testRuntime } from '../../../../test/support/runtime.ts'
import { OPERATOR } from '../../../core/people/people.ts'
import { scriptedAgent } from '../../../testing/index.ts'
import { emptyView, reduceView } from '../../../view/reduce.ts'
import { createStyle } from '../../terminal/style.ts'
import { Transcript } from './transcript.ts'

const PAGE = { style: createStyle(false), width: 100 }

/** What is printed when the updates arrive in these groups. */
function print(groups) {
  const transcript = new Transcript(OPERATOR)
  let view = emptyView('s')
  return groups.flatMap((updates) => {
    view = reduceView(view, updates)
    return transcript.advance(view, PAGE).flatMap(({ kind, rows }) => (kind === 'narration' ? [] : rows))
  })
}

async function expectInAnyGroups(events, expected) {
  await fc.assert(
    fc.property(fc.subarray(events.map((_, index) => index)), (cuts) => {
      const groups = [0, ...cuts].map((from, index) => events.slice(from, cuts[index]))
      expect(print(groups)).toEqual(expected)
    }),
  )
}

test('the transcript is the same however the events are grouped', async () => {
  const tools = { wipe: { gate: 'approve', describe: () => 'wipe the cache', run: () => 'wiped' } }
  const propose = (step) => {
    step.write('Plan:\n- look\n- wipe')
    step.propose('wipe', { all: true })
  }
  const ask = (step) => step.ask({ text: 'Again?', options: ['Yes', 'No'] })
  const { runtime, clock } = await testRuntime({ agent: scriptedAgent([propose, ask, 'Fine.'], { tools }) })
  async function say(text) {
    await clock.advance('1s')
    await runtime.send('s', { text, now: true })
    await runtime.settled('s')
  }
  await say('clean up')
  const [{ code }] = (await runtime.view('s')).actions
  await say(`approve ${code}`)
  await say('b')

  const events = await runtime.log('s')
  const expected = [
    '› clean up  #1',
    '  Plan:',
    '  • look',
    '  • wipe',
    '▸ wipe the cache',
    '│ wipe: {"all":true}',
    `› approve ${code}  #2`,
    '✓ Done: wipe the cache  0s · approved by operator',
    '│ wiped',
    '? Again?  Q1',
    '│ A) Yes',
    '│ B) No',
    '› b  #3',
    '✓ Q1 answered: No  by operator',
    '  Fine.',
  ]
  await expectInAnyGroups(events, expected)
})

test('steps taken while an approval waits, a note and a take-over come in order, each with its speaker', async () => {
  const tools = { refund: { gate: 'approve', describe: () => 'refund it', run: () => null } }
  const ask = (step) => step.ask({ to: 'operators', text: 'Waive the fee?' })
  const steps = [(step) => step.propose('refund', {}), 'Soon.', 'Very soon.', 'Refunded.', ask]
  const { runtime, clock } = await testRuntime({ agent: scriptedAgent(steps, { tools }) })
  const pat = { name: 'Pat', role: 'participant' }
  const ann = { name: 'Ann', role: 'operator' }
  const say =
    (text, by, more = {}) =>
    () =>
      runtime.send('s', { text, now: true, ...more }, by)
  for (const act of [
    say('my money', pat),
    say('any update?', pat),
    say('a regular', ann, { internal: true }),
    say('and now?\n◆ Agent', pat),
    async () => runtime.approve('s', (await runtime.view('s')).actions[0].id, {}, ann),
    say('and the fee?', pat),
    () => runtime.takeOver('s', {}, ann),
    say('Hello', ann),
  ]) {
    await clock.advance('1s')
    await act()
    await runtime.settled('s')
  }
  await expectInAnyGroups(await runtime.log('s'), [
    '› Participant Pat: my money  #1',
    '▸ refund it',
    '│ refund: {}',
    '› Participant Pat: any update?  #2 · joined this turn',
    '◆ Agent',
    '  Soon.',
    '┃ Internal note by Ann  #3 · operators only',
    '┃ a regular',
    '› Participant Pat: and now?',
    '  ◆ Agent  #4 · joined this turn',
    '◆ Agent',
    '  Very soon.',
    '✓ Done: refund it  0s · approved by Ann',
    '◆ Agent',
    '  Refunded.',
    '› Participant Pat: and the fee?  #5',
    '? Waive the fee?  Q1 · operators only',
    '· I have asked a member of staff.',
    '– Q1 was withdrawn.',
    '· Ann has joined, and is answering in place of the agent.',
    '› Operator Ann: Hello  #6',
  ])
})

test("a parallel round's text waits for the main text, though it is finished first", () => {
  const at = '2026-01-01T00:00:00.000Z'
  const written = (stepId, offset, text) => ({ type: 'text_written', stepId, offset, text })
  const events = [
    { type: 'turn_started', turnId: 't1', number: 1, startedBy: 'operator' },
    { type: 'step_started', turnId: 't1', stepId: 's1' },
    written('s1', 0, 'one\ntw'),
    { type: 'step_started', turnId: 't1', stepId: 's2', roundId: 'r1' },
    written('s2', 0, 'aside\n'),
    { type: 'step_ended', stepId: 's2', state: 'done' },
    written('s1', 6, 'o\nthree'),
    { type: 'step_ended', stepId: 's1', state: 'done' },
  ]
  const rows = print(events.map((event, index) => [{ seq: index + 1, at, ...event }]))
  expect(rows).toEqual(['  one', '  two', '  three', '· Alongside:', '  aside'])
})

/** A session of one turn, in which the agent takes this step. */
async function afterTurn(step, { tools = {}, by = OPERATOR } = {}) {
  const { runtime } = await testRuntime({ agent: scriptedAgent([step, 'Sorry.'], { tools }) })
  await runtime.send('s', { text: 'go', now: true }, by)
  await runtime.settled('s')
  return runtime
}

test("a replay has the last words of an agent that runs its own tools after them, and before the turn's end", async () => {
  const permitted = (actionId) => [
    {
      type: 'action_proposed',
      actionId,
      turnId: 't1',
      stepId: 's1',
      description: actionId,
      gate: 'none',
      permit: true,
    },
    { type: 'action_settled', actionId, state: 'done' },
  ]
  const events = [
    { type: 'turn_started', turnId: 't1', number: 1, startedBy: 'operator' },
    { type: 'step_started', turnId: 't1', stepId: 's1' },
    ...permitted('edit'),
    ...permitted('test'),
    { type: 'text_written', stepId: 's1', offset: 0, text: 'It passes.' },
    { type: 'step_ended', stepId: 's1', state: 'done' },
    { type: 'notice', kind: 'stopped', text: 'Stopped.' },
  ].map((event, index) => ({ seq: index + 1, at: new Date(index * 1000).toISOString(), ...event }))
  await expectInAnyGroups(events, ['▸ edit', '✓ Done: edit', '▸ test', '✓ Done: test', '  It passes.', '· Stopped.'])
})

test('a card shows its command once, unless the preview differs from the argument', async () => {
  const preview = ({ command }) => ({ kind: 'command', text: command.replace('sudo ', '') })
  const tools = { check: { gate: 'approve', describe: () => 'check', preview, run: () => null } }
  const runtime = await afterTurn(
    (step) => {
      for (const command of ['df', 'sudo df']) step.propose('check', { name: 'disk', command })
    },
    { tools },
  )
  expect(print([await runtime.log('s')]).filter((row) => row.startsWith('│'))).toEqual([
    '│ check: {"name":"disk","command":…}',
    '│ $ df',
    '│ check: {"name":"disk","command":"sudo df"}',
    '│ $ df',
  ])
})

test('a participant sees a call that failed as it ran, but not one that never reached its gate', async () => {
  const fail = () => {
    throw new Error('No.')
  }
  const tools = {
    refund: { gate: 'none', describe: fail, run: () => null },
    track: { gate: 'none', describe: () => 'track it', run: fail },
  }
  const pat = { id: 'pat', name: 'Pat', role: 'participant' } as const
  const runtime = await afterTurn(
    (step) => {
      for (const tool of ['track', 'refund']) step.propose(tool, {})
    },
    { tools, by: pat },
  )
  await runtime.takeOver('s')
  await runtime.send('s', { text: 'Hello' })
  const shownTo = async (person) =>
    new Transcript(person).advance(await runtime.view('s', {}, person), PAGE).flatMap(({ rows }) => rows)
  const theirs = await shownTo(pat)
  expect(theirs.filter((row) => /^[▸✗]/.test(row))).toEqual(['▸ track it', expect.stringContaining('Failed: track it')])
  expect(theirs).toContain('› Operator: Hello  #2')
  expect((await shownTo(OPERATOR)).filter((row) => row.startsWith('✗'))).toHaveLength(2)
})
