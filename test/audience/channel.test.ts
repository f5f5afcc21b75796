import { expect, test } from 'vitest'
import { markersIn, own, secret, shared } from './markers.ts'
import { leaksIn, play, type Script } from './play.ts'
import { forScripts, inTurn, SCENE_NAMES, TIME_LIMIT_MS } from './scripts.ts'

/** Pat talks in the channel, while a participant with his name and an operator use the API. */
const TOURS: Script[] = [
  { isInChannel: true, scenes: inTurn(SCENE_NAMES, 'pat', 'channel') },
  { isInChannel: true, scenes: inTurn(['question', 'saved note', 'remarks'], 'double') },
  { isInChannel: true, scenes: inTurn(['private tool', 'question', 'saved note', 'calendar', 'failure'], 'ann') },
]

test("a participant's conversation in a channel gets no marker that is not theirs", {
  timeout: TIME_LIMIT_MS,
}, async () => {
  const seen = new Set<string>()
  await forScripts({ tours: TOURS, runs: 5 }, async (script) => {
    const { sights } = await play({ ...script, isInChannel: true, prober: undefined })
    const posts = sights.filter(({ surface }) => surface === 'channel')
    expect(leaksIn(posts)).toEqual([])
    for (const { who, text } of posts) for (const marker of markersIn(text)) seen.add(`${who} got ${marker}`)
  })
  const wanted = [
    ...[shared('reply'), shared('description'), own('pat', 'question')].map((marker) => `pat got ${marker}`),
    `operator got ${secret('scriptQuestion')}`,
  ]
  expect(wanted.filter((each) => !seen.has(each))).toEqual([])
})
