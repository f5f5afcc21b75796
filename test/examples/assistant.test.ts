import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { virtualClock } from 'turnwise/testing'
import { expect, onTestFinished, test } from 'vitest'
import { startAssistant } from '../../examples/assistant/assistant.ts'
import { DRAFT, finding } from '../addenda/support.ts'
import { mockModel } from '../agents/mock-model.ts'
import { TelegramMock, telegramConfig } from '../channels/telegram-mock.ts'
import { tempDir } from '../support/runtime.ts'

const DAY_MS = 24 * 3600_000

// In Madrid the clocks go forward on Sunday 31 March 2030, so 09:00 there is 08:00 UTC before and 07:00 UTC after.
test('three weeks with an assistant', async () => {
  const clock = virtualClock(Date.parse('2030-03-20T10:00Z'))
  const telegram = await TelegramMock.start(clock.now)
  const mock = await mockModel()
  const start = (dir) =>
    startAssistant({
      model: mock.model,
      telegram: telegramConfig(telegram),
      path: join(dir, 'a.db'),
      timeZone: 'UTC',
      clock,
    })
  const dir = tempDir()
  let runtime = await start(dir)
  onTestFinished(() => runtime.close())

  const showing = (text) => telegram.posts.filter((post) => post.text.includes(text))
  const minutesOf = (text) => showing(text).map(({ date }) => new Date(date * 1000).toISOString().slice(0, 16))
  /** The model's next replies. If it is then asked for addenda, it finds nothing open. */
  function script(...replies) {
    mock.forget()
    mock.will(...replies, { text: '{"open": []}' })
  }
  async function isInTurn() {
    const [session] = (await runtime.list({ status: 'working' })).sessions
    const turn = session && (await runtime.view(session.id)).turns.at(-1)
    return turn !== undefined && !turn.endedAt
  }
  /** Requests to the model take real time, so the clock stands still during a turn. */
  async function until(probe) {
    for (const endMs = Date.now() + 30_000; Date.now() < endMs; await sleep(5)) {
      if (await isInTurn()) continue
      if (probe()) return
      await clock.advance('200ms')
    }
    throw new Error(`Waited in vain, after: ${telegram.posts.map(({ text }) => text).join('\n')}`)
  }
  /** Ann writes, and the model gives these replies. */
  async function say(text, expected, ...replies) {
    script(...replies)
    telegram.write(text)
    await telegram.confirmed()
    await until(() => showing(expected).length > 0)
  }
  async function comes(at, text) {
    const count = showing(text).length
    script({ text })
    await clock.advance(Date.parse(at) - clock.now())
    await until(() => showing(text).length > count)
  }

  await say('/timezone Europe/Madrid', 'Europe/Madrid')
  await say(DRAFT, 'Good luck', { text: 'Good luck with it.' })
  await say('What is the capital of Peru?', '➕', { text: 'Lima.' }, { text: JSON.stringify({ open: [finding()] }) })
  expect(showing('Lima.').map(({ text }) => text)).toEqual([expect.stringContaining(finding().text)])

  const calling = (tool, args, text) => [{ calls: [[tool, args]] }, { text }]
  await say(
    'I am vegetarian.',
    'I will keep',
    ...calling('remember_fact', { text: 'Ann eats no meat.' }, 'I will keep that in mind.'),
  )
  await say(
    'Remind me of the dentist on 4 April at four.',
    'On 4 April',
    ...calling('set_reminder', { note: 'The dentist', at: '2030-04-04T16:00' }, 'On 4 April, then.'),
  )
  await say(
    'And of the plants, Mondays at nine.',
    'Every Monday',
    ...calling('set_reminder', { note: 'The plants', cron: '0 9 * * MON' }, 'Every Monday, then.'),
  )
  await comes('2030-03-25T08:00Z', 'Water the plants.')

  // A fresh start forgets the talk, and keeps the fact and the reminders.
  await clock.advance(2 * DAY_MS)
  await say('/new', 'new conversation')
  await say('What shall I cook?', 'Lentils', { text: 'Lentils.' })
  const prompt = mock.requests.findLast(({ body }) => body.tools).text
  expect([prompt.includes('Ann eats no meat.'), prompt.includes('Peru')]).toEqual([true, false])
  await comes('2030-04-01T07:00Z', 'Water the plants.')

  // The power fails just as Telegram takes a reminder: all that is left is what the disk has then.
  const disk = tempDir()
  let hasCrashed = false
  telegram.before = async () => {
    while (!hasCrashed && (await isInTurn())) await sleep(5)
  }
  telegram.after = (_, { text }) => {
    if (!text?.includes('Off to the dentist.')) return
    cpSync(dir, disk, { recursive: true })
    hasCrashed = true
    return 'lose'
  }
  await comes('2030-04-04T14:00Z', 'Off to the dentist.')
  expect(hasCrashed).toBe(true)
  await runtime.close()
  telegram.after = () => {}

  // It is down over the next Monday's reminder, which comes late, once.
  await clock.advance(Date.parse('2030-04-08T12:00Z') - clock.now())
  script({ text: 'Water the plants.' })
  runtime = await start(disk)
  await until(() => showing('Water the plants.').length === 3)
  await say('/reminders', '15 Apr 2030, 09:00')

  expect(minutesOf('Off to the dentist.')).toEqual(['2030-04-04T14:00'])
  expect(minutesOf('Water the plants.')).toEqual(['2030-03-25T08:00', '2030-04-01T07:00', '2030-04-08T12:00'])
  expect([showing('The dentist'), runtime.problems()]).toEqual([[], []])
})
