import { z } from 'zod'
import { accessKeys } from './channels.ts'
import { keysOf } from './fields.ts'
import { secretLike } from './secret.ts'

const token = secretLike(/^\d+:[\w-]+$/, 'expected the token that BotFather gave, such as "123456:ABC-def"')
const webhookSecret = secretLike(/^[\w-]{16,256}$/, 'expected 16 to 256 letters, digits, hyphens or underscores')

/** YAML reads an id without quotes as a number. */
const idLike = (pattern: RegExp, expected: string) =>
  z.union([z.int(), z.string()], expected).transform(String).pipe(z.string().regex(pattern, expected))

const userId = idLike(/^[1-9]\d{0,15}$/, 'expected the number of a user, such as "42", and not a name')

export const telegramSchema = keysOf({
  token: token.schema,
  ...accessKeys(userId),
  chat: idLike(
    /^-?[1-9]\d{0,15}(?:\/[1-9]\d{0,9})?$/,
    'expected the id of a chat, such as "-1001234", or of a topic in it, such as "-1001234/7"',
  ).optional(),
  webhook: keysOf({
    url: z.url({ protocol: /^https?$/ }),
    secret: webhookSecret.schema.optional(),
  }).optional(),
  rootUrl: z.url({ protocol: /^https?$/ }).optional(),
}).refine(({ webhook, rootUrl }) => !webhook || rootUrl || webhook.url.startsWith('https:'), {
  path: ['webhook', 'url'],
  message: 'expected an https address, since Telegram calls no other',
})

export type TelegramConfig = z.output<typeof telegramSchema>
export type TelegramInput = z.input<typeof telegramSchema>

/** With the values of the variables that it names. */
export function withSecrets({ webhook, ...config }: TelegramConfig): TelegramConfig {
  const secret = webhook?.secret && webhookSecret.read('telegram.webhook.secret', webhook.secret)
  return { ...config, token: token.read('telegram.token', config.token), webhook: webhook && { ...webhook, secret } }
}
