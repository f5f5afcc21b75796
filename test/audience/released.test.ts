import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { initialState } from '../../src/core/state/index.ts'
import { evolve } from '../../src/extended-core.ts'
import type { SessionEvent, SessionView } from '../../src/index.ts'
import { summaryOf } from '../../src/view/summary.ts'
import { giveTokens } from './actor.ts'
import { undeclaredInEvent } from './declarations.ts'
import { Desk } from './desk.ts'
import { markersIn, own, PARTICIPANTS, SECRETS, secret, shared } from './markers.ts'
import { leaksIn } from './play.ts'
import { follow, look } from './surfaces.ts'

const FIXTURE = readFileSync(join(import.meta.dirname, 'released.jsonl'), 'utf8')
const EVENTS: SessionEvent[] = FIXTURE.trim()
  .split('\n')
  .map((line) => JSON.parse(line))

/** The recorded session, in which Pat comes first with a token of his own. */
async function releasedSession(): Promise<Desk> {
  const desk = new Desk()
  const summary = summaryOf(EVENTS.reduce(evolve, initialState(desk.sessionId)))
  await desk.store.open()
  await desk.store.append([{ sessionId: desk.sessionId, events: EVENTS, summary, wakeMs: null }])
  await desk.store.close()
  await desk.start()
  onTestFinished(() => desk.kill())
  await giveTokens(desk, ['pat'])
  return desk
}

test('the log of the released version has no people, and no field without an audience', () => {
  expect(FIXTURE).not.toMatch(/person_joined|participantDescription|"shared"/)
  expect(EVENTS.flatMap(undeclaredInEvent)).toEqual([])
})

test('it leaks nothing, before and after people with the same names come to it', async () => {
  const desk = await releasedSession()
  follow(desk, 'pat')
  await look(desk, 'pat')
  const say = (who: (typeof PARTICIPANTS)[number]) => desk.call(who, `${desk.path}/messages`, { body: { text: 'Hi' } })
  await say('pat')
  await giveTokens(desk, ['kim', 'namesake', 'double'])
  for (const who of PARTICIPANTS) {
    follow(desk, who)
    await look(desk, who)
    expect((await say(who)).status).toBe(200)
    await desk.clock.advance('15s')
    await look(desk, who)
  }
  expect(leaksIn(desk.sights)).toEqual([])

  const { text } = await desk.call('ann', `${desk.path}/events`)
  const stored = SECRETS.filter((marker) => markersIn(FIXTURE).has(marker))
  expect(stored).toEqual(expect.arrayContaining([secret('privateDescription'), secret('operatorsAnswer'), 'code']))
  expect([...markersIn(text)]).toEqual(expect.arrayContaining(stored))
})

test('a participant still has their questions, answers and addenda in it, and can answer', async () => {
  const desk = await releasedSession()
  const { text } = await desk.call('pat', desk.path)
  const mine = [shared('reply'), own('pat', 'question'), own('pat', 'answer'), own('pat', 'note')]
  expect([...markersIn(text)]).toEqual(expect.arrayContaining(mine))
  const { questions, actions }: SessionView = JSON.parse(text)
  expect(questions.map(({ state }) => state)).toEqual(['answered', 'open'])
  expect(actions.at(-1)).toMatchObject({ state: 'awaiting_approval', description: 'take a step on your request' })
  const answer = await desk.call('pat', `${desk.path}/questions/${questions[1]?.id}/answer`, { body: { text: 'Blue' } })
  expect(answer.status).toBe(200)
})
