import { z } from 'zod'
import { accessKeys } from './channels.ts'
import { keysOf } from './fields.ts'
import { secretLike } from './secret.ts'

const botToken = secretLike(/^xoxb-[\w-]+$/, 'expected the Bot User OAuth Token, which starts with "xoxb-"')
const appToken = secretLike(/^xapp-[\w-]+$/, 'expected an app-level token, which starts with "xapp-"')
const signingSecret = secretLike(/^(?!xox.-|xapp-)[\w-]+$/, "expected the app's Signing Secret, which is no token")

const idLike = (pattern: RegExp, expected: string): z.ZodString =>
  z.string({ error: expected }).trim().regex(pattern, expected)

const memberId = idLike(/^[UW][A-Z0-9]+$/, 'expected a member id such as "U024BE7LH", from the menu of a profile')

export const slackSchema = keysOf({
  botToken: botToken.schema,
  appToken: appToken.schema.optional(),
  signingSecret: signingSecret.schema.optional(),
  channel: idLike(/^[CGD][A-Z0-9]+$/, 'expected a channel id such as "C024BE91L", not its name').optional(),
  ...accessKeys(memberId),
  rootUrl: z.url({ protocol: /^https?$/ }).default('https://slack.com'),
}).refine(
  (slack) => slack.appToken ?? slack.signingSecret,
  'expected appToken for Socket Mode, or signingSecret for a webhook',
)

export type SlackConfig = z.output<typeof slackSchema>
export type SlackInput = z.input<typeof slackSchema>

/** With the values of the variables that it names. */
export const withSecrets = (config: SlackConfig): SlackConfig => ({
  ...config,
  botToken: botToken.read('slack.botToken', config.botToken),
  appToken: config.appToken && appToken.read('slack.appToken', config.appToken),
  signingSecret: config.signingSecret && signingSecret.read('slack.signingSecret', config.signingSecret),
})
