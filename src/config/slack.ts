import { z } from 'zod'
import { accessKeys } from './channels.ts'
import { keysOf } from './fields.ts'

const matching = (pattern: RegExp, expected: string): z.ZodString =>
  z.string({ error: expected }).trim().regex(pattern, expected)

const memberId = matching(/^[UW][A-Z0-9]+$/, 'expected a member id such as "U024BE7LH", from the menu of a profile')

export const slackSchema = keysOf({
  botToken: matching(/^xoxb-[\w-]+$/, 'expected the Bot User OAuth Token, which starts with "xoxb-"'),
  appToken: matching(/^xapp-[\w-]+$/, 'expected an app-level token, which starts with "xapp-"').optional(),
  signingSecret: matching(/^(?!xox.-|xapp-)\S+$/, "expected the app's Signing Secret, which is no token").optional(),
  channel: matching(/^[CGD][A-Z0-9]+$/, 'expected a channel id such as "C024BE91L", not its name').optional(),
  ...accessKeys(memberId),
  rootUrl: z.url({ protocol: /^https?$/ }).default('https://slack.com'),
}).refine(
  ({ appToken, signingSecret }) => appToken ?? signingSecret,
  'expected appToken for Socket Mode, or signingSecret for a webhook',
)

export type SlackConfig = z.output<typeof slackSchema>
export type SlackInput = z.input<typeof slackSchema>
