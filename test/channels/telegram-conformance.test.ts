import { describe, test } from 'vitest'
import { telegramChannel } from '../../src/channels/telegram/index.ts'
import { describeChannel } from '../../src/testing/index.ts'
import { BOB, privateChat, shown, TelegramMock, telegramConfig } from './telegram-mock.ts'

const SIGNS = { setMessageReaction: 'reaction', sendChatAction: 'typing' }

async function open(keys) {
  const telegram = await TelegramMock.start()
  const channel = await telegramChannel(telegramConfig(telegram, keys))
  const said = new Map()
  const cards = () => telegram.posts.filter(({ reply_markup }) => reply_markup)
  const done =
    (act) =>
    (...args) =>
      Promise.resolve(act(...args)).then(() => telegram.confirmed())
  telegram.deliver = channel.webhook
  return {
    channel: {
      ...channel,
      start(context) {
        telegram.now = context.clock.now
        return channel.start(context)
      },
    },
    shown: () => telegram.posts.map(shown),
    signs: () => telegram.calls.flatMap(({ method, refusal }) => (!refusal && SIGNS[method]) || []),
    answer: done((text) => telegram.write(text, { reply_to_message: cards().at(-1) })),
    press: done((label) => telegram.press(cards().at(-1), label)),
    say: done((id, text, { quote, file } = {}) => {
      const elsewhere = {
        external_reply: { origin: { type: 'user', date: 1, sender_user: BOB }, chat: privateChat(BOB) },
      }
      if (said.has(id)) telegram.push({ message: said.get(id) })
      else
        said.set(
          id,
          telegram.write(text, { file, ...(quote && { ...elsewhere, quote: { text: quote, position: 0 } }) }),
        )
    }),
    edit: done((id, text) => telegram.edit(said.get(id), text)),
  }
}

describe.each([
  ['by long polling', {}],
  ['by a webhook', { webhook: { url: 'https://agent.example.com/v1/channels/telegram' } }],
])('Telegram %s', (_, keys) => describeChannel(test, () => open(keys), { hears: ['edits', 'quotes', 'files'] }))
