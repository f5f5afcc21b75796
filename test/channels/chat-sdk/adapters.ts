import { generateKeyPairSync } from 'node:crypto'
import { ConsoleLogger } from 'chat'
import { routeDiscordTo } from './loopback.ts'

export const SECRET = 'a-secret-of-the-test'
export const WHATSAPP_NUMBER_ID = '106540352242922'
export const DISCORD_APP = '900000000000000001'
export const TELEGRAM_TOKEN = '7000:telegram-token'
export const discordKeys = generateKeyPairSync('ed25519')

const logger = new ConsoleLogger('silent')

/** The published adapters, each pointed at a mock. */
export const ADAPTERS = {
  whatsapp: async (apiUrl: string) =>
    (await import('@chat-adapter/whatsapp')).createWhatsAppAdapter({
      apiUrl,
      logger,
      // By this the mock knows which server a post came from.
      accessToken: `token-${process.pid}`,
      appSecret: SECRET,
      verifyToken: SECRET,
      phoneNumberId: WHATSAPP_NUMBER_ID,
    }),
  async discord(url: string) {
    routeDiscordTo(url)
    return (await import('@chat-adapter/discord')).createDiscordAdapter({
      apiUrl: `${url}/v10`,
      logger,
      botToken: 'discord-token',
      applicationId: DISCORD_APP,
      publicKey: discordKeys.publicKey.export({ format: 'der', type: 'spki' }).subarray(-32).toString('hex'),
    })
  },
  telegram: async (apiUrl: string, mode = 'polling') =>
    (await import('@chat-adapter/telegram')).createTelegramAdapter({
      apiUrl,
      logger,
      mode,
      botToken: TELEGRAM_TOKEN,
      secretToken: SECRET,
    }),
}
