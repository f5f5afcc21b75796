import { expect, onTestFinished, test } from 'vitest'
import { BOB, openDesk, PAT } from '../../../../test/terminal/desk.ts'
import { followServer } from '../../remote/connect.ts'
import { Conversation } from '../conversation.ts'
import { submit, suggest } from './index.ts'

async function setUp(who: 'annika' | 'pat' = 'annika') {
  const desk = await openDesk()
  const { url, runtime, tokens } = desk
  const server = followServer({ url, token: tokens[who].token, data: 'unused' })
  const conversation = new Conversation(server, await server.client.info(), {})
  await conversation.open('s')
  onTestFinished(() => conversation.close())
  const shown: string[] = []
  const send = (text: string) => conversation.send(text, { now: who === 'annika' })
  async function enter(line: string) {
    const { seq } = await runtime.view('s')
    await conversation.until(({ view }) => view?.seq === seq)
    await submit(line, { conversation, send, show: (text) => shown.push(text), quit() {} })
    // Pat's messages are left waiting.
    if (who === 'annika') await runtime.settled('s')
    return runtime.view('s')
  }
  const patReads = async () => (await runtime.view('s', {}, PAT)).messages.map(({ text }) => text)
  return { ...desk, conversation, enter, shown, patReads }
}

test('a note stays among operators, and no slip sends it as a message', async () => {
  const { enter, patReads } = await setUp()
  const slips = [
    ' /note x',
    '/ note x',
    '//note x',
    '\\note x',
    '/note: x',
    "/notehe's x",
    '/nte x',
    '/n0te x',
    '/note',
  ]
  for (const slip of slips) await expect(enter(slip), slip).rejects.toThrow(/\/say|\/note TEXT/)
  expect((await enter('/Note one\ntwo')).messages).toMatchObject([{ text: 'one\ntwo', control: 'internal' }])
  await enter('/say /note is a control')
  await enter('/etc/hosts is wrong')
  await enter(' /end')
  expect(await patReads()).toEqual(['/note is a control', '/etc/hosts is wrong', ' /end'])
})

test('beside a question for operators, a line is a choice or is not sent', async () => {
  const { enter, patSays, patReads } = await setUp()
  await patSays('consult')
  for (const line of ['only for regulars', '/busy queue only for regulars'])
    await expect(enter(line)).rejects.toThrow('Q1 is for operators only')
  expect((await enter('b: a known fraud')).questions[0].answer).toMatchObject({ label: 'No', text: 'a known fraud' })
  await patSays('consult')
  await enter('/say One moment')
  await enter('/answer only for regulars')
  await enter('All set')
  expect(await patReads()).toEqual(['consult', 'consult', 'One moment', 'All set'])
})

test('a colleague has the floor until it is taken by force', async () => {
  const { enter, runtime } = await setUp()
  await runtime.takeOver('s', {}, BOB)
  await expect(enter('/take-over')).rejects.toThrow('bob has already taken this session over')
  await expect(enter('/take-over now')).rejects.toThrow('/take-over force')
  expect((await enter('/take-over force')).takenOver?.by).toBe('annika')
  expect((await enter('/give-back')).takenOver).toBeNull()
})

test('a session is assigned by name, and to nobody who is unknown', async () => {
  const { enter, runtime, shown } = await setUp()
  await runtime.createOperator({ name: 'Bo Li', personId: 'staff-2' })
  expect((await enter('/assign Bo Li')).assignee).toEqual({ id: 'staff-2', name: 'Bo Li' })
  await expect(enter('/assign Bo')).rejects.toThrow('There is no operator "Bo"')
  expect((await enter('/assign me')).assignee).toEqual({ id: 'staff-1', name: 'annika' })
  await enter('/assign')
  expect((await enter('/assign nobody')).assignee).toBeNull()
  expect(shown.slice(-2)).toEqual(['Assigned to annika.', 'Assigned to nobody.'])
})

test('a participant is offered only their controls, and changes their own message under a numbered name', async () => {
  const { enter, conversation, shown, runtime, patReads } = await setUp('pat')
  await enter('/help')
  expect(shown[0]).toContain('/stop')
  expect(shown[0]).not.toMatch(/\/(approve|note|take-over|assign|conclude|mode|new|open)\b/)
  expect(suggest('/n', conversation).completions).toEqual([])
  await expect(enter('/note secret')).rejects.toThrow('nothing was sent')
  await runtime.send('s', { text: 'theirs' }, { ...PAT, id: 'customer-8' })
  await enter('mien')
  await enter('/edit mine')
  expect(await patReads()).toEqual(['theirs', 'mine'])
})
