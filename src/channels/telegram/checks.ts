import type { TelegramConfig } from '../../config/telegram.ts'
import { chatOf, isGroup, placeOf } from './addresses.ts'
import { type Bot, TelegramError } from './bot.ts'

const DELETE_WEBHOOK = 'curl "https://api.telegram.org/bot$TELEGRAM_TOKEN/deleteWebhook"'

/** Each thing that Telegram needs, by name. None asks for updates, which would cut off a server that is running. */
export function telegramProbes(
  config: TelegramConfig,
  bot: Bot,
  home: string | undefined,
): Record<string, () => Promise<string>> {
  /** A wrong token is one failure, not four. */
  const signedIn = (probe: () => Promise<string>) => (): Promise<string> =>
    bot.me().then(probe, () => 'Not checked, since the token could not be.')
  return {
    'Telegram token': async () => `Signed in as https://t.me/${(await bot.me()).username}.`,
    'Telegram updates': signedIn(() => checkUpdates(config, bot)),
    'Telegram groups': signedIn(() => checkGroups(bot)),
    'Telegram staff': signedIn(() => checkHome(config, bot, home)),
  }
}

async function checkUpdates({ webhook }: TelegramConfig, bot: Bot): Promise<string> {
  const info = await bot.call('getWebhookInfo', undefined)
  const { url, pending_update_count: pending, last_error_message: failure } = info
  // Other programs put the token into the path.
  const host = url && URL.parse(url)?.host
  if (!webhook) {
    if (!url) return `By long polling, with ${pending} waiting.`
    throw new Error(
      `A webhook at ${host} is in the way of polling. Set telegram.webhook, or if nothing needs it, run: ${DELETE_WEBHOOK}`,
    )
  }
  if (url !== webhook.url) return `The webhook will be set at the start${url ? `, in place of one at ${host}` : ''}.`
  if (pending > 0 && failure)
    throw new Error(
      `${pending} cannot be delivered to the webhook: "${bot.withoutToken(failure)}". Is the server up there?`,
    )
  return `By the webhook at ${host}.`
}

async function checkGroups(bot: Bot): Promise<string> {
  const me = await bot.me()
  if (!me.can_join_groups) return 'The bot cannot be added to groups. To allow that, send /setjoingroups to BotFather.'
  if (me.can_read_all_group_messages) return 'Privacy mode is off, so the bot hears mentions.'
  return (
    'Privacy mode is on, so in groups the bot is sure to hear only commands and replies to it. For mentions, send ' +
    '/setprivacy to BotFather, choose Disable, and add the bot to each group anew.'
  )
}

async function checkHome({ operators }: TelegramConfig, bot: Bot, home: string | undefined): Promise<string> {
  if (home === undefined)
    return 'Nobody is in telegram.operators. Start the server and write to the bot, and the log names your id.'
  const key = operators[0] === home ? 'telegram.operators' : 'telegram.chat'
  const chat = await bot.call('getChat', { chat_id: chatOf(home) }).catch((error: unknown) => {
    if (!(error instanceof TelegramError)) throw error
    const moved = `The group has become a supergroup. Set ${key} to "${error.movedTo}".`
    throw new Error(error.movedTo ? moved : `Questions cannot go to ${home} (${key}). ${error.message}`)
  })
  if (!isGroup(home)) return `Questions go to the private chat with ${home}.`
  if (chat.type === 'channel') throw new Error(`${key} is a channel, where nobody can reply. Use a group.`)
  if (chat.username) throw new Error(`${key} is a public group, so anybody could read the cards. Use a private one.`)
  if (placeOf(home).message_thread_id && !chat.is_forum)
    throw new Error(`${key} names a topic, but the group has none.`)
  const member = await bot.call('getChatMember', { chat_id: chat.id, user_id: bot.id })
  const mayWrite =
    member.status === 'restricted'
      ? member.can_send_messages
      : member.status === 'administrator' ||
        (member.status === 'member' && chat.permissions?.can_send_messages !== false)
  if (!mayWrite) throw new Error(`The bot may not write in ${home} (${key}). Add it there, and let it send messages.`)
  return `Questions go to the group ${home}.`
}
