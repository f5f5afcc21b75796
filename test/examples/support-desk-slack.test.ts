import { expect, test } from 'vitest'
import agent from '../../examples/support-desk/agent.ts'
import { orders } from '../../examples/support-desk/records.ts'
import { linkStaff, slackFrom } from '../../examples/support-desk/slack.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { ANN, APP_TOKEN, BOB, BOT_TOKEN, buttonsOf, EVE, SlackMock, shown } from '../channels/slack-mock.ts'
import { startWorld } from '../channels/support.ts'
import { restoreOrdersAfterTest } from './orders.ts'

const MAYA = { id: 'maya', name: 'Maya', role: 'participant' }

test('the support desk asks its staff in Slack', async () => {
  restoreOrdersAfterTest()
  const clock = virtualClock()
  const slack = await SlackMock.start(clock.now)
  const env = {
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_APP_TOKEN: APP_TOKEN,
    SLACK_CHANNEL: 'GSTAFF',
    SLACK_ROOT_URL: slack.url,
    SLACK_MEMBER_ANNIKA: ANN,
    SLACK_MEMBER_BEN: BOB,
  }
  const { runtime, until, view } = await startWorld({ agent, clock, config: slackFrom(env) })
  await linkStaff(runtime, env)
  await until(() => slack.sockets.length, 0)
  async function cardAfter(text: string, words: string) {
    await runtime.send('s', { text, now: true }, MAYA)
    return until(() => slack.posts.find((post) => shown(post).includes(words)))
  }
  const replied = (words: string) => until(async () => (await view()).turns.some(({ text }) => text.includes(words)))

  const refund = await cardAfter('refund 1002 <!channel>', '€58 from the goodwill budget')
  await slack.press(refund, 'Approve', { user: EVE })
  expect((await view()).actions[0].passed).toBeFalsy()
  await slack.press(refund, 'Approve', { user: ANN })
  await replied('Your refund is on its way.')
  expect(orders[1].state).toBe('refunded')
  await until(() => buttonsOf(refund).length === 0)
  expect(shown(refund)).toContain('Annika')

  const question = await cardAfter('can you waive the postage?', 'May I make an exception?')
  await slack.announce(slack.add('GSTAFF', { user: BOB, text: 'yes', thread_ts: question.ts }))
  await replied('Good news')

  await slack.press(await cardAfter('I want a person', 'asked for a person'), 'Take over', { user: BOB })
  expect(await view()).toMatchObject({ questions: [{ answer: { by: 'Ben', via: 'slack' } }], takenOver: { by: 'Ben' } })
  expect(slack.posts.map(({ channel }) => channel)).toEqual(['GSTAFF', 'GSTAFF', 'GSTAFF'])
})
