import { type SlackInput, slackSchema } from '../../config/slack.ts'
import { parseInput } from '../../runtime/inputs.ts'
import type { Channel } from '../channel.ts'
import { openSlack } from './channel.ts'

/** The keys of `slack` in the config, and a name to tell two Slack apps apart. Default: `slack`. */
export type SlackOptions = SlackInput & { name?: string }

/** Questions, approvals and conversations in Slack. */
export async function slackChannel({ name, ...options }: SlackOptions): Promise<Channel> {
  return openSlack(parseInput(slackSchema, options, 'slackChannel'), name)
}
