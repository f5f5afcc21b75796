import { type TelegramConfig, withSecrets } from '../../config/telegram.ts'
import { refuse } from '../../core/errors.ts'
import type { Channel, RateLimit, WriteKind } from '../channel.ts'
import { Addresses, chatOf, isGroup } from './addresses.ts'
import { Bot } from './bot.ts'
import { drawCard } from './card.ts'
import { telegramProbes } from './checks.ts'
import { Hearing } from './hearing.ts'
import { messagesOf } from './html.ts'
import { StoredUpdates } from './inbox.ts'
import { blocksOf } from './markdown.ts'
import { completeMenu } from './menu.ts'
import { Poller } from './polling.ts'
import { Posting } from './posting.ts'
import { Webhook } from './webhook.ts'

/** Telegram allows a message a second in a chat, 20 a minute in a group, and about 30 a second in all. */
const CHAT_GAP_MS = 1000
const GROUP_GAP_MS = 3000
const BOT_GAP_MS = 35
const LARGEST_UPLOAD_BYTES = 50_000_000

/** Edits are paced apart from posts, so that a reply's words follow its placeholder at once. */
function limitsOf(to: string, write: WriteKind): RateLimit[] {
  return [
    { scope: `${write} ${chatOf(to)}`, gapMs: isGroup(to) && write !== 'sign' ? GROUP_GAP_MS : CHAT_GAP_MS },
    { scope: write, gapMs: BOT_GAP_MS },
  ]
}

export async function openTelegram(written: TelegramConfig, name = 'telegram'): Promise<Channel> {
  const config = withSecrets(written)
  const bot = await Bot.open(config)
  // A private chat has the id of its person.
  const home = config.chat ?? config.operators[0]
  let posting: Posting
  let inbox: StoredUpdates
  let updates: Poller | Webhook

  // There is no `find`: a bot can read no message by its number, and probing numbers with edits could change another post.
  return {
    name,
    idPrefix: 'telegram:',
    home,
    buttons: true,
    buttonBytes: 64,
    inputs: false,
    threads: false,
    idempotent: false,
    fileBytes: LARGEST_UPLOAD_BYTES,
    start(context) {
      const addresses = new Addresses(context, home)
      const hearing = new Hearing(config, bot, addresses, context)
      posting = new Posting(bot, addresses)
      inbox = new StoredUpdates(hearing, context)
      updates = config.webhook
        ? new Webhook(config.webhook, config.token, { bot, inbox, context })
        : new Poller(bot, hearing, context.clock)
    },
    send: (post, signal) => posting.send(post, signal),
    sendFile: (post, signal) => posting.sendFile(post, signal),
    edit: ({ posted, text }, signal) => posting.edit(posted, { html: text }, signal),
    update: async ({ posted, card }, signal) => posted && posting.edit(posted, drawCard(card), signal),
    remove: async ({ posted }, signal) => posted && posting.remove(posted, signal),
    react: ({ id }, signal) => posting.react(id, signal),
    typing: (to, signal) => posting.typing(to, signal),
    format: (text, syntax) => messagesOf(syntax === 'markdown' ? blocksOf(text) : [[{ text }]]),
    limits: limitsOf,
    async listen(signal) {
      // The commands work without their menu, and any fault that matters shows in the listening too.
      await Promise.all([completeMenu(bot, signal).catch(() => {}), updates.listen(signal)])
    },
    async poll(signal) {
      await updates.poll(signal)
      // With long polling, this is what a webhook left before the config was changed.
      await inbox.takeAll(signal)
    },
    webhook: async (request) =>
      updates instanceof Webhook
        ? updates.answer(request)
        : refuse('not_found', 'Telegram has no webhook in the config.'),
    checks: () => telegramProbes(config, bot, home),
  }
}
