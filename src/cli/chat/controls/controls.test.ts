import { expect, onTestFinished, test } from 'vitest'
import { testServer } from '../../../../test/support/server.ts'
import agent from '../../../../test/terminal/agent.ts'
import { followServer } from '../../remote/connect.ts'
import { Conversation } from '../conversation.ts'
import { readControl, submit } from './index.ts'

async function setUp() {
  const { url, token, runtime } = await testServer({ agent })
  const server = followServer({ url, token, data: 'unused' })
  const conversation = new Conversation(server, await server.client.info(), {})
  await conversation.open('s')
  const shown: string[] = []
  const send = (text: string) => conversation.send(text, { now: true })
  async function enter(line: string, offer?: (line: string) => void) {
    await submit(line, { conversation, send, show: (text) => shown.push(text), offer, quit() {} })
    await runtime.settled('s')
    return runtime.view('s')
  }
  onTestFinished(() => conversation.close())
  return { enter, shown }
}

test('an action is rejected with its reason, allowed from now on, and no longer once that is revoked', async () => {
  const { enter, shown } = await setUp()
  await enter('deploy')
  expect((await enter('/reject not today')).actions[0]).toMatchObject({ state: 'rejected', reason: 'not today' })
  const { code } = (await enter('deploy')).actions[1]
  await expect(enter(`/approve ${code} but carefully`)).rejects.toThrow('Nothing was approved')
  await enter(`/allow ${code}`)
  expect((await enter('deploy')).actions[2]).toMatchObject({ state: 'done', passed: { via: 'allowance' } })
  await enter('/revoke')
  expect(shown).toEqual(['/revoke 1  deploy to production'])
  await enter('/revoke 1')
  expect((await enter('deploy')).status).toBe('awaiting_command')
})

test('a session that has no summary says so', async () => {
  const { enter, shown } = await setUp()
  await enter('hello')
  await enter('/summary')
  expect(shown).toEqual(['There is no summary yet.'])
})

test('settings make a new session, and a verdict can be withdrawn', async () => {
  const { enter } = await setUp()
  await expect(enter('/retry')).rejects.toThrow('Nothing has been sent')
  await expect(enter('/mode yolo')).rejects.toThrow('Expected one of normal, auto, guided.')
  await enter('/mode guided')
  await enter('/title Login')
  await enter('/addenda off')
  expect(await enter('/goal Retest it')).toMatchObject({
    mode: 'guided',
    title: 'Login',
    goal: 'Retest it',
    addenda: false,
  })
  await expect(enter('/conclude fixedly')).rejects.toThrow('Expected one of fixed, still_open, inconclusive.')
  expect((await enter('/conclude still_open')).status).toBe('concluded')
  expect((await enter('/reopen')).verdict).toBeNull()
  expect((await enter('/end')).status).toBe('ended')
})

test('a verdict is not recorded on a result that came after its list was shown', async () => {
  const { enter, shown } = await setUp()
  const offered: string[] = []
  const offer = (line: string) => offered.push(line)
  await enter(`/approve ${(await enter('deploy')).actions[0].code}`)
  await enter('/conclude', offer)
  expect(shown).toEqual(['The verdict will rest on 1 result:\n✓ deploy to production · done'])
  await enter('question')
  await enter('/answer b')
  expect((await enter('/conclude fixed It works', offer)).verdict).toBeNull()
  expect(shown[1]).toMatch(/2 results.*Which region\? · answered by operator: Asia/s)
  expect((await enter(offered[1], offer)).verdict).toMatchObject({
    rationale: 'It works',
    evidence: [{ state: 'done' }, { answer: 'Asia' }],
  })
})

test('with two questions open, an answer must say which it is for', async () => {
  const { enter } = await setUp()
  await enter('question')
  await enter('question')
  await expect(enter('/answer a')).rejects.toThrow('/answer Q1 … or /answer Q2 …')
  expect((await enter('/answer q2 asia')).questions).toMatchObject([{ state: 'open' }, { answer: { choice: 'B' } }])
})

test.each([
  ['2', { choice: 'B' }],
  ['B, because it is late', { choice: 'B', text: 'because it is late' }],
  ['A good idea, but no', { text: 'A good idea, but no' }],
])('the answer %j is read as it is everywhere', async (reply, answer) => {
  const { enter } = await setUp()
  await enter('question')
  const { questions } = await enter(`/answer ${reply}`)
  const { choice, text } = questions[0].answer
  expect({ choice, text }).toEqual(answer)
})

test.each(['/etc/hosts is wrong', ' /end', 'and /end', '// a comment'])('%j is a message', (line) =>
  expect(readControl(line)).toBeUndefined(),
)
