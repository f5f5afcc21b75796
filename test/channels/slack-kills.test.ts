import { test } from 'vitest'
import { expectKillsToLoseNothing, KILLS_TIMEOUT_MS } from './kills.ts'
import { APP } from './google-mock.ts'
import { SlackMock, shown } from './slack-mock.ts'
import { slackConfig } from './slack-support.ts'

test('in Slack, kills lose no message and answer none twice', { timeout: KILLS_TIMEOUT_MS }, async () => {
  const slack = await SlackMock.start(Date.now)
  // Each start reads every conversation, and Slack's allowance for that is not made for a start every few seconds.
  slack.perMinute = { 'conversations.history': 100_000, 'conversations.replies': 100_000, 'users.conversations': 1000 }
  const threads = new Map()
  let givenUp = 0
  const run = await expectKillsToLoseNothing({
    config: { slack: slackConfig(slack) },
    say(number, text) {
      const channel = `${number % 2 ? 'C' : 'D'}${number}`
      slack.joined.add(channel)
      const message = slack.add(channel, { text: `<@${APP}> ${text}`, thread_ts: threads.get(channel) })
      if (number % 2 && !threads.has(channel)) threads.set(channel, message.ts)
      // As after a long downtime, what comes while no server is connected is never delivered.
      if (slack.sockets.length === 0) givenUp++
      else slack.announce(message).then((isConfirmed) => isConfirmed || givenUp++)
    },
    shown: () => slack.posts.map(shown),
    isOwing: () => slack.owed > 0 || slack.sockets.length === 0,
    onWrite(listener) {
      slack.after = (method) => void (method.startsWith('chat.') && listener())
    },
  })
  console.info({ ...run, readFromHistory: givenUp })
})
