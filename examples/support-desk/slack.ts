import type { Runtime } from 'turnwise'
import { users } from './records.ts'

type Env = Record<string, string | undefined>

/** The config with which staff are asked in Slack. Without a token they have only the console. */
export function slackFrom(env: Env): object {
  if (!env.SLACK_BOT_TOKEN) return {}
  return {
    slack: {
      botToken: env.SLACK_BOT_TOKEN,
      appToken: env.SLACK_APP_TOKEN,
      channel: env.SLACK_CHANNEL,
      rootUrl: env.SLACK_ROOT_URL,
      // Customers talk to the agent in the shop, so Slack has only its cards.
      conversations: 'off',
    },
    // A customer is waiting, so staff are asked at once and at any hour.
    questions: { channels: ['slack'], approvalsAfter: '0s', activeHours: 'always' },
  }
}

/** Makes each member of staff the same person in Slack as in the shop. Yours would have their Slack id in a column. */
export async function linkStaff(runtime: Runtime, env: Env): Promise<void> {
  for (const { id, name, isStaff } of users) {
    const account = env[`SLACK_MEMBER_${id.toUpperCase()}`]
    if (isStaff && account) await runtime.link({ channel: 'slack', account }, { id, name, role: 'operator' })
  }
}
