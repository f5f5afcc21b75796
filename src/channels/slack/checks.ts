import type { SlackConfig } from '../../config/slack.ts'
import type { SlackApi } from './api.ts'
import { codeOf, missingScopes } from './failures.ts'
import { BOT_SCOPES } from './manifest.ts'
import { idOf } from './payloads.ts'

/** Each thing that Slack needs, by name. A probe says what it found, or throws. None posts or takes a message. */
export function slackProbes(config: SlackConfig, api: SlackApi): Record<string, () => Promise<string>> {
  const probes: Record<string, () => Promise<string>> = {
    async 'Slack bot token'() {
      const { user, team, response_metadata } = await api.call('auth.test', {})
      const missing = BOT_SCOPES.filter((scope) => response_metadata?.scopes?.includes(scope) === false)
      if (missing.length > 0) throw new Error(missingScopes(missing.join(', ')))
      return `Signed in as ${JSON.stringify(user)} in ${JSON.stringify(team)}.`
    },
    async 'Slack people'() {
      const { operators, participants } = config
      const unknown: string[] = []
      for (const user of operators)
        await api.call('users.info', { user }).catch((error: unknown) => {
          if (codeOf(error) !== 'user_not_found') throw error
          unknown.push(user)
        })
      if (unknown.length > 0)
        throw new Error(`slack.operators: Slack has no ${unknown.join(' or ')}. A profile's menu has "Copy member ID".`)
      return operators.length + participants.length > 0 || config.conversations === 'everyone'
        ? `Operators: ${operators.join(', ') || 'none'}.`
        : 'Nobody is listed, so only linked accounts get an answer. Add member ids to slack.operators.'
    },
  }
  if (config.appToken)
    probes['Slack app token'] = async () => {
      // This only asks for an address. A connection would take events away from the server.
      await api.call('apps.connections.open', {})
      return 'It can open Socket Mode.'
    }
  const { channel: id } = config
  if (id)
    probes[`Slack ${id}`] = async () => {
      const { channel } = await api.call('conversations.info', { channel: id })
      if (channel?.is_archived) throw new Error('The channel is archived. Put another in slack.channel.')
      const [latest] = (await api.page(id, { limit: 1 })).messages
      if (latest) await api.page(idOf(id, latest.ts), { limit: 1 })
      const isPublic = channel?.is_channel && !channel.is_private
      return `The app is a member, and can read it.${isPublic ? ' It is public, so the whole workspace can read its cards.' : ''}`
    }
  return probes
}
