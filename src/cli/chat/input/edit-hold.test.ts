import { expect, onTestFinished, test } from 'vitest'
import { testServer } from '../../../../test/support/server.ts'
import { followServer } from '../../remote/connect.ts'
import { submit } from '../controls/index.ts'
import { Conversation } from '../conversation.ts'
import { EditHold } from './edit-hold.ts'

/** A live turn, with #2 to #4 in the queue. */
async function queued() {
  const { url, token, runtime } = await testServer({ agent: { name: 'busy', step: () => new Promise(() => {}) } })
  for (const text of ['think', 'one', 'two', 'three']) await runtime.send('s', { text, now: true })
  const server = followServer({ url, token, data: 'unused' })
  const conversation = new Conversation(server, await server.client.info(), {})
  await conversation.open('s')
  const hold = new EditHold(conversation)
  onTestFinished(() => {
    hold.leave()
    conversation.close()
  })
  const shown: string[] = []
  const enter = (line: string) =>
    submit(line, { conversation, send: async () => {}, show: (text) => shown.push(text), quit() {} })
  const edited = async () =>
    (await runtime.view('s')).messages.filter(({ editingUntilAt }) => editingUntilAt).map(({ number }) => number)
  return { runtime, hold, enter, edited, shown }
}

test('a message is held while the line edits it, until that is entered or erased', async () => {
  const { runtime, hold, enter, edited } = await queued()
  hold.follow('/edit #2 one')
  await expect.poll(edited).toEqual([2])
  hold.follow('/edit #3')
  await expect.poll(edited).toEqual([3])
  hold.follow('')
  await expect.poll(edited).toEqual([])

  hold.follow('/edit #4 four')
  hold.leave()
  await enter('/edit #4 four')
  expect([await edited(), (await runtime.view('s')).messages[3]?.text]).toEqual([[], 'four'])
})

test('/move gives a queued message another place, and says what is wrong otherwise', async () => {
  const { enter, shown } = await queued()
  for (const line of ['/move #4', '/move #2 last', '/move 3 1']) await enter(line)
  expect(shown).toEqual([
    'The queue is now #4, #2, #3.',
    'The queue is now #4, #3, #2.',
    'The queue is now #3, #4, #2.',
  ])
  await expect(enter('/move #1')).rejects.toThrow('#1 is not in the queue.')
  await expect(enter('/move #2 4')).rejects.toThrow('Expected first, last, or a place from 1 to 3')
  await expect(enter('/move')).rejects.toThrow('/move #3 first')
})
