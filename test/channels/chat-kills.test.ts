import { test } from 'vitest'
import { chatConfig, messageEvent, PUBSUB, shown, write } from './chat-support.ts'
import { GoogleMock } from './google-mock.ts'
import { expectKillsToLoseNothing, KILLS_TIMEOUT_MS } from './kills.ts'

test('in Google Chat, kills lose no message and answer none twice', { timeout: KILLS_TIMEOUT_MS }, async () => {
  const google = await GoogleMock.start(Date.now)
  const run = await expectKillsToLoseNothing({
    config: { googleChat: chatConfig(google, PUBSUB) },
    say: (number, text) => google.publish(messageEvent(write(google, text, { space: `spaces/dm-${number}` }))),
    shown: () => google.posts.map(shown),
    isOwing: () => google.queue.length > 0,
    onWrite(listener) {
      google.fault = (call) => void (call.includes('/messages') && listener())
    },
  })
  console.info(run)
})
