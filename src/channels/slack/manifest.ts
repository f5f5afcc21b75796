import { refuse } from '../../core/errors.ts'

export const BOT_SCOPES = [
  'app_mentions:read',
  'channels:history',
  'channels:read',
  'chat:write',
  'commands',
  'files:read',
  'files:write',
  'groups:history',
  'groups:read',
  'im:history',
  'im:read',
  'mpim:history',
  'mpim:read',
  'reactions:write',
  'users:read',
]

/** A mention that brings the app into a channel comes only as `app_mention`. */
const BOT_EVENTS = ['app_mention', 'message.channels', 'message.groups', 'message.im', 'message.mpim']
const WEBHOOK_PATH = '/v1/channels/slack'
const NAME_CHARS = 35

export interface ManifestOptions {
  name: string
  command: string
  /** The server's public address. Without it, the app uses Socket Mode. */
  url?: string
}

function webhookAt(address: string): string {
  const url = URL.parse(address)
  if (url?.protocol !== 'https:' || url.search || url.hash || url.username)
    refuse('invalid_input', '--url: expected an address such as "https://agent.example.com".')
  const base = url.href.replace(/\/$/, '')
  return base.includes('/v1/channels/') ? base : base + WEBHOOK_PATH
}

/** What Slack needs to make the app. */
export function manifestOf({ name, command, url: address }: ManifestOptions): object {
  if (name.trim() === '' || name.length > NAME_CHARS)
    refuse('invalid_input', `--name: expected 1 to ${NAME_CHARS} characters.`)
  if (!/^\/?[a-z0-9_-]{1,31}$/.test(command))
    refuse('invalid_input', '--command: expected up to 31 lower-case letters, digits and hyphens, such as "/helper".')
  const url = address === undefined ? undefined : webhookAt(address)
  const handle = name.toLowerCase().match(/[a-z0-9_.]+/g)
  return {
    display_information: { name },
    features: {
      app_home: { home_tab_enabled: false, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      bot_user: { display_name: handle?.join('-') ?? 'agent', always_online: true },
      slash_commands: [
        {
          command: command.replace(/^\/?/, '/'),
          description: 'Give a command in your conversation with the agent',
          usage_hint: 'new | pause | resume | reminders | memory | timezone',
          should_escape: false,
          url,
        },
      ],
    },
    oauth_config: { scopes: { bot: BOT_SCOPES } },
    settings: {
      event_subscriptions: { request_url: url, bot_events: BOT_EVENTS },
      interactivity: { is_enabled: true, request_url: url },
      socket_mode_enabled: url === undefined,
      token_rotation_enabled: false,
    },
  }
}
