import { type SlackConfig, withSecrets } from '../../config/slack.ts'
import { refuse } from '../../core/errors.ts'
import type { Channel, RateLimit, WriteKind } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { loadWebApi, SlackApi } from './api.ts'
import { cardContent, textContent } from './blocks.ts'
import { slackProbes } from './checks.ts'
import { type Deliver, deliveriesTo } from './deliveries.ts'
import { Hearing } from './hearing.ts'
import { History } from './history.ts'
import { partsOf } from './payloads.ts'
import { Posts } from './posts.ts'
import { Signs } from './signs.ts'
import { loadSocketMode, Socket } from './socket.ts'
import { formatText } from './text.ts'
import { answerWebhook } from './webhook.ts'

/** Slack allows a post a second in a channel, several hundred a minute in a workspace, and 50 edits a minute. */
const CHANNEL_GAP_MS = 1000
const WORKSPACE_GAP_MS = 200
const EDIT_GAP_MS = 1200
const BUTTON_BYTES = 2000
const FILE_BYTES = 2 ** 30

/** Signs never wait: one that Slack has no room for is left out. */
function limits(to: string, write: WriteKind): RateLimit[] {
  if (write !== 'post') return write === 'edit' ? [{ scope: 'edits', gapMs: EDIT_GAP_MS }] : []
  return [
    { scope: partsOf(to).channel, gapMs: CHANNEL_GAP_MS },
    { scope: 'posts', gapMs: WORKSPACE_GAP_MS },
  ]
}

export async function openSlack(written: SlackConfig, name = 'slack'): Promise<Channel> {
  const config = withSecrets(written)
  const api = new SlackApi(await loadWebApi(), config)
  const socketMode = config.appToken === undefined ? undefined : await loadSocketMode()
  let posts: Posts
  let signs: Signs
  let history: History
  let deliver: Deliver
  let socket: Socket | undefined

  return {
    name,
    idPrefix: 'slack:',
    home: config.channel,
    buttons: true,
    buttonBytes: BUTTON_BYTES,
    fileBytes: FILE_BYTES,
    idempotent: false,
    // A draft leaves every other edit to others.
    draftGapMs: 2 * EDIT_GAP_MS,
    async start(context) {
      api.clock = context.clock
      const hearing = new Hearing(config, api, context)
      posts = new Posts(config, api, context)
      signs = new Signs(api, context)
      history = new History(api, hearing, context)
      deliver = deliveriesTo(hearing, history, context)
      socket = socketMode && new Socket(socketMode, { config, context, history, deliver })
      await history.begin()
    },
    send: (post, signal) => posts.send(post, signal),
    sendFile: (post, signal) => posts.sendFile(post, signal),
    find: (post, signal) => posts.find(post, signal),
    edit: ({ key, posted, text }, signal) => posts.replace(key, posted, textContent(text), signal),
    update: async ({ key, posted, card }, signal) => posted && posts.replace(key, posted, cardContent(card), signal),
    remove: async ({ posted }, signal) => posted && posts.remove(posted, signal),
    react: ({ to, id }, signal) => signs.react(to, id, signal),
    typing: (to, signal) => signs.typing(to, signal),
    format: formatText,
    limits,
    async listen(leading) {
      history.fallBehind()
      // If the store fails, the next start clears them.
      signs.clearLeftOver(leading).catch(() => {})
      await (socket
        ? socket.listen(leading, (signal) => history.keepUp('socket', signal))
        : history.keepUp('webhook', leading))
    },
    async poll(signal, thread) {
      // What is read before there is a connection would have to be read again.
      await socket?.connecting
      await history.poll(signal, thread)
      if (thread !== undefined && socket?.isOpen === false)
        throw new ChannelError('Socket Mode is not connected, so a stop would not be heard.')
    },
    checks: () => slackProbes(config, api),
    webhook: async (request) =>
      answerWebhook(request, {
        secret: config.signingSecret ?? refuse('not_found', 'Slack has no signingSecret in the config.'),
        nowMs: api.clock.now(),
        deliver,
      }),
  }
}
