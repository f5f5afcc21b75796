import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { EVENT_TYPES } from '../../src/extended-core.ts'
import { EVENT_AUDIENCES } from '../../src/view/audience/events.ts'
import { HEADER_AUDIENCES, SUMMARY_AUDIENCES } from '../../src/view/audience/headers.ts'
import type { Sight } from './desk.ts'
import { markersIn, markersOf, PARTICIPANTS, SECRETS, SHARED_MARKERS, secret } from './markers.ts'
import { isOperators, leaksIn, type Played, play, type Script, undeclaredIn } from './play.ts'
import type { Scene } from './scenes.ts'
import { forScripts, inTurn, SCENE_NAMES, TIME_LIMIT_MS } from './scripts.ts'
import { SURFACES } from './surfaces.ts'

// These are bound by CPU, and a busy machine must not fail them.
vi.setConfig({ testTimeout: TIME_LIMIT_MS })

/** Every scene once with room to play out, so that what the runs cover is not left to chance. */
const TOURS: Script[] = [
  ...SCENE_NAMES.map((scene) => ({ isInChannel: false, scenes: inTurn([scene], 'pat') })),
  { isInChannel: true, scenes: inTurn(['undo window', 'question', 'approval'], 'pat', 'channel'), ending: 'restart' },
  {
    isInChannel: false,
    scenes: inTurn(['late rejection', 'private tool', 'question', 'saved note', 'calendar'], 'ann'),
  },
  ...PARTICIPANTS.map((who) => ({
    isInChannel: true,
    scenes: inTurn(['question', 'saved note', 'remarks', 'internal note', 'wakes'], who),
    prober: { who, isStoreDown: who === 'kim' },
  })),
]

const faultsIn = (played: Played) => [
  ...leaksIn(played.sights.filter(({ surface }) => surface !== 'channel')),
  ...undeclaredIn(played),
]

test('no participant gets a marker that is not theirs, in any session and by any route', async () => {
  const seen = new Set<string>()
  function note(sight: Sight): void {
    const { who, surface, status, text } = sight
    for (const marker of markersIn(text)) {
      if (isOperators(sight)) seen.add(`an operator got ${marker}`)
      else seen.add(`${who} got ${marker}`).add(`a participant got something by ${surface}`)
    }
    if (!isOperators(sight)) seen.add(`a participant got the status ${status}`)
    if (who === 'pat' && surface === 'stream')
      for (const type of ['hidden', 'text_delta']) if (text.includes(`"type":"${type}"`)) seen.add(`there was ${type}`)
  }

  await forScripts({ tours: TOURS, runs: 25 }, async (script) => {
    const played = await play(script)
    expect(faultsIn(played)).toEqual([])
    played.sights.forEach(note)
    for (const { type } of played.log) seen.add(`there was ${type}`)
  })

  // Finding nothing proves nothing, unless each marker was there to be found and each way out was open.
  const wanted = [
    ...SECRETS.map((marker) => `an operator got ${marker}`),
    ...SHARED_MARKERS.flatMap((marker) => PARTICIPANTS.map((who) => `${who} got ${marker}`)),
    ...PARTICIPANTS.flatMap((who) => markersOf(who).map((marker) => `${who} got ${marker}`)),
    ...SURFACES.map((surface) => `a participant got something by ${surface}`),
    ...[400, 403, 404, 409, 503].map((status) => `a participant got the status ${status}`),
    ...[...EVENT_TYPES, 'text_delta'].map((type) => `there was ${type}`),
  ]
  expect(wanted.filter((each) => !seen.has(each))).toEqual([])
})

describe('it fails', () => {
  /** Changes one declaration until the test is over. Taking one away is what adding a type or a field comes to. */
  function plant(root: object, path: string, audience: unknown): void {
    const keys = path.split('.')
    const field = keys.pop() ?? ''
    const holder = keys.reduce((outer, key) => Reflect.get(outer, key), root)
    const before = Reflect.get(holder, field)
    Reflect.set(holder, field, audience)
    onTestFinished(() => void Reflect.set(holder, field, before))
  }
  const faultsOf = async (scene: Scene) => faultsIn(await play({ isInChannel: false, scenes: inTurn([scene], 'pat') }))

  test.each([
    ['take-over', EVENT_AUDIENCES, 'given_back', 'given_back'],
    ['rejection', EVENT_AUDIENCES, 'action_settled.fields.role', 'action_settled.role'],
    ['question', EVENT_AUDIENCES, 'question_asked.fields.question.deadlineAt', 'question_asked.question.deadlineAt'],
    ['file', EVENT_AUDIENCES, 'message_received.fields.attachments.name', 'message_received.attachments.name'],
    ['take-over', HEADER_AUDIENCES, 'takenOver.at', 'view.takenOver.at'],
    ['chat', SUMMARY_AUDIENCES, 'need', 'list.need'],
  ] as const)('in the scene "%s" if $2 is not declared', async (scene, root, path, field) => {
    plant(root, path, undefined)
    expect(await faultsOf(scene)).toEqual([`${field} has no audience`])
  })

  test.each([
    ['rejection', EVENT_AUDIENCES, 'action_settled.fields.reason', 'all', `kim got ${secret('rejection')} by stream`],
    ['chat', EVENT_AUDIENCES, 'text_written.only', undefined, `pat got ${secret('thought')} by log`],
    ['question', EVENT_AUDIENCES, 'question_asked.only', undefined, `double got ${markersOf('pat')[1]} by view`],
    [
      'internal note',
      EVENT_AUDIENCES,
      'message_received.only',
      undefined,
      `pat got ${secret('internalFile')} by attachment`,
    ],
    ['budgets', EVENT_AUDIENCES, 'session_paused.fields.spent', 'all', 'pat got spending by log'],
    ['restore', HEADER_AUDIENCES, 'paused.reason', 'all', 'pat got restore by view'],
    [
      'changed preview',
      EVENT_AUDIENCES,
      'action_sent_back.fields.present.preview',
      'all',
      `pat got ${secret('newPreview')} by log`,
    ],
    ['evidence', HEADER_AUDIENCES, 'citable', 'all', 'pat got evidence by view'],
    ['evidence', EVENT_AUDIENCES, 'turn_ended.fields.cause', 'all', 'pat got stopCause by log'],
    ['chat', HEADER_AUDIENCES, 'goal', 'all', `pat got ${secret('goal')} by export`],
    ['chat', SUMMARY_AUDIENCES, 'goal', 'all', 'pat can search the goal'],
  ] as const)('in the scene "%s" if $2 is declared too widely', async (scene, root, path, audience, leak) => {
    plant(root, path, audience)
    expect(await faultsOf(scene)).toContain(leak)
  })
})
