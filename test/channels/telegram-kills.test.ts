import { test } from 'vitest'
import { expectKillsToLoseNothing, KILLS_TIMEOUT_MS } from './kills.ts'
import { ANN, shown, TelegramMock, telegramConfig } from './telegram-mock.ts'

test('in Telegram, kills lose no message and answer none twice', { timeout: KILLS_TIMEOUT_MS }, async () => {
  const telegram = await TelegramMock.start()
  const run = await expectKillsToLoseNothing({
    config: { telegram: telegramConfig(telegram, { conversations: 'everyone' }) },
    say: (number, text) => telegram.write(text, { from: { ...ANN, id: 100 + number } }),
    shown: () => telegram.posts.map(shown),
    isOwing: () => telegram.updates.length > 0,
    onWrite(listener) {
      telegram.after = (method) => void (/^(?:send|edit)Message/.test(method) && listener())
    },
  })
  console.info({ ...run, leftOverPlaceholders: telegram.posts.filter(({ text }) => text === '…').length })
})
