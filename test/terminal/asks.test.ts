import { expect, test } from 'vitest'
import { scriptedAgent, virtualClock } from '../../src/testing/index.ts'
import { testServer } from '../support/server.ts'

const DEPLOY = { key: 'deploy', text: 'Deploy now?', options: ['Yes', 'No'] }

async function setUp() {
  const agent = scriptedAgent([])
  const clock = virtualClock()
  const server = await testServer({ agent, clock })
  async function asker(name: string) {
    const { token } = (await server.request('POST', '/askers', { name })).body
    return (method: string, path: string, body?: unknown) => server.request(method, path, body, token)
  }
  const questionId = async (sessionId: string) => (await server.runtime.view(sessionId)).questions[0].id
  return { ...server, agent, clock, asker, questionId, script: await asker('ci') }
}

test("a script's question needs the operator, and its answer ends the session without a turn", async () => {
  const { script, runtime, agent, questionId } = await setUp()
  const { sessionId } = (await script('POST', '/asks', DEPLOY)).body
  expect((await runtime.list({ needsYou: true })).sessions).toMatchObject([
    { id: sessionId, title: 'ci: Deploy now?', need: { kind: 'question', text: 'Deploy now?' } },
  ])
  const waiting = script('GET', '/asks/deploy?wait=30s')
  await runtime.answer(sessionId, await questionId(sessionId), { choice: 'B', text: 'after lunch' })
  expect((await waiting).body).toMatchObject({ state: 'answered', answer: { label: 'No', text: 'after lunch' } })
  expect(await runtime.view(sessionId)).toMatchObject({ status: 'ended', needsYou: false, turns: [] })
  expect(agent.steps).toEqual([])
})

test('an asker can neither answer its own question nor see that of another', async () => {
  const { script, asker, questionId } = await setUp()
  const { sessionId } = (await script('POST', '/asks', DEPLOY)).body
  const answering = `/sessions/${sessionId}/questions/${await questionId(sessionId)}/answer`
  expect((await script('POST', answering, { choice: 'A' })).status).toBe(403)
  expect((await script('POST', `/sessions/${sessionId}/messages`, { text: 'Yes' })).status).toBe(403)
  expect((await script('POST', `/sessions/${sessionId}/tokens`, { name: 'ci' })).status).toBe(403)
  const other = await asker('other')
  expect((await other('GET', '/asks/deploy')).status).toBe(404)
  expect((await other('DELETE', '/asks/deploy')).status).toBe(404)
  expect((await script('GET', '/asks/deploy')).body.state).toBe('open')
})

test('a key gives the same question again, and never another', async () => {
  const { script, runtime } = await setUp()
  const [first, second] = await Promise.all([script('POST', '/asks', DEPLOY), script('POST', '/asks', DEPLOY)])
  expect(second.body).toEqual(first.body)
  expect((await runtime.view(first.body.sessionId)).questions).toHaveLength(1)
  for (const change of [{ text: 'Roll back?' }, { options: ['No', 'Yes'] }, { context: 'v2' }])
    expect((await script('POST', '/asks', { ...DEPLOY, ...change })).body.error.code).toBe('id_reused')
})

test('a deadline answers nothing, and a late answer is marked', async () => {
  const { script, runtime, clock } = await setUp()
  const { sessionId } = (await script('POST', '/asks', { ...DEPLOY, deadline: '2h' })).body
  await clock.advance('9h')
  const expired = (await script('GET', '/asks/deploy?wait=30s')).body
  expect([expired.state, expired.answer]).toEqual(['expired', undefined])
  await runtime.answer(sessionId, (await runtime.view(sessionId)).questions[0].id, { choice: 'A' })
  expect((await script('DELETE', '/asks/deploy')).body).toMatchObject({ state: 'answered', answer: { late: true } })
})

test('a message answers a free question, and a withdrawn one needs nobody', async () => {
  const { script, runtime } = await setUp()
  const free = (await script('POST', '/asks', { key: 'a/b c', text: 'Its name?' })).body
  await runtime.send(free.sessionId, { text: 'Blue Heron' })
  expect((await script('GET', '/asks/a%2Fb%20c')).body.answer.text).toBe('Blue Heron')

  await script('POST', '/asks', DEPLOY)
  expect((await script('DELETE', '/asks/deploy')).body.state).toBe('withdrawn')
  expect((await runtime.list({ needsYou: true })).sessions).toEqual([])
})

test.each([
  [{ text: ' ' }, 'text'],
  [{ text: 'Go?', options: ['Yes'] }, 'two to four options'],
  [{ text: 'Go?', options: ['Yes', 'yes'] }, 'different'],
  [{ text: 'Go?', deadline: '5' }, 'deadline'],
  [{ text: 'Go?', choices: [] }, 'choices'],
])('refuses %j and names the cause', async (body, cause) => {
  const { script, runtime } = await setUp()
  expect(await script('POST', '/asks', body)).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining(cause) } },
  })
  expect((await runtime.list()).sessions).toEqual([])
})
