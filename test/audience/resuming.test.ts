import { expect, test } from 'vitest'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { testRuntime } from '../support/runtime.ts'

const PAT = { id: 'pat', name: 'pat', role: 'participant' } as const

test('a participant who resumes past their own joining, before its commit is confirmed, gets what is theirs', async () => {
  const clock = virtualClock()
  const data = memoryStore()
  const store = {
    ...data,
    async append(appends) {
      const outcomes = await data.append(appends)
      if (appends.some(({ events }) => events.some(({ person }) => person?.id === PAT.id))) await clock.sleep('1s')
      return outcomes
    },
  }
  const agent = { name: 'asker', step: (step) => void step.ask({ text: 'Which?', options: ['Left', 'Right'] }) }
  const { runtime } = await testRuntime({ agent, clock, store })
  const { id } = await runtime.create()
  const sent = runtime.send(id, { text: 'hello' }, PAT)
  await clock.advance('500ms')
  const after = (await data.load(id)).seq

  const events = []
  const following = new AbortController()
  const followed = (async () => {
    for await (const event of runtime.events(id, { after, signal: following.signal }, PAT)) events.push(event)
  })()
  await clock.advance('1m')
  following.abort()
  await Promise.all([sent, followed])
  expect(events[0].seq).toBe(after + 1)
  expect(events.flatMap(({ question }) => question?.text ?? [])).toEqual(['Which?'])
})
