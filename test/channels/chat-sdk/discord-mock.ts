import { sign } from 'node:crypto'
import { WebSocketServer } from 'ws'
import { DISCORD_APP, discordKeys } from './adapters.ts'
import { isWithin, Mock, Refusal } from './mock.ts'

export const GUILD = '800000000000000001'
export const GENERAL = '800000000000000002'
const EPOCH_MS = 1_420_070_400_000
const STARTER = 21
const [TEXT, DM, THREAD] = [0, 1, 11]

export const user = (id: string, rest = {}) => ({
  id,
  username: `user${id.slice(-2)}`,
  global_name: null,
  discriminator: '0',
  avatar: null,
  ...rest,
})
const BOT = user(DISCORD_APP, { username: 'helper', bot: true })

/** Discord's HTTP API and gateway. The gateway replays nothing that happened while no client was connected. */
export class DiscordMock extends Mock {
  messages = []
  channels = new Map([[GENERAL, { id: GENERAL, type: TEXT, guild_id: GUILD, name: 'general', position: 0 }]])
  /** The gateway connections that have identified. */
  sockets = new Set()
  #lastId = 0n
  #sequence = 0
  #writesMs = new Map()

  invalid = (rule: string) => new Refusal(400, { code: 50035, message: `Invalid Form Body: ${rule}` })
  isWrite = (call: string) => /^(POST|PATCH) .*\/messages(\/\d+)?$/.test(call)
  posts = () => this.messages.filter(({ author, type }) => author === BOT && type !== STARTER)
  shown = () =>
    this.posts().map(({ content, embeds, file }) => file ?? (content || `${embeds[0].title}\n${embeds[0].description}`))

  async start() {
    new WebSocketServer({ server: this.server }).on('connection', (socket) => {
      socket.on('error', () => {}).on('close', () => this.sockets.delete(socket))
      socket.on('message', (data) => this.#hear(socket, JSON.parse(data)))
      socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 41_250 } }))
    })
    return super.start()
  }

  close() {
    for (const socket of this.sockets) socket.terminate()
    super.close()
  }

  #hear(socket, { op, d }) {
    if (op === 1) socket.send(JSON.stringify({ op: 11 }))
    if (op === 6) socket.send(JSON.stringify({ op: 9, d: false }))
    if (op !== 2) return
    if (d.token !== 'discord-token') return socket.close(4004)
    const ready = {
      v: 10,
      user: BOT,
      guilds: [{ id: GUILD, unavailable: true }],
      session_id: 'session',
      resume_gateway_url: this.url.replace('http', 'ws'),
      application: { id: DISCORD_APP, flags: 0 },
    }
    const ofType = (wanted) => [...this.channels.values()].filter(({ type }) => type === wanted)
    const guild = { id: GUILD, name: 'Guild', roles: [], members: [], channels: ofType(TEXT), threads: ofType(THREAD) }
    this.#dispatch('READY', ready, [socket])
    this.#dispatch('GUILD_CREATE', guild, [socket])
    this.sockets.add(socket)
  }

  #dispatch(t, d, sockets = this.sockets) {
    for (const socket of sockets) socket.send(JSON.stringify({ op: 0, t, d, s: ++this.#sequence }))
  }

  #snowflake() {
    const id = BigInt(Math.floor(this.now()) - EPOCH_MS) << 22n
    this.#lastId = id > this.#lastId ? id : this.#lastId + 1n
    return String(this.#lastId)
  }

  dm(userId: string) {
    const known = [...this.channels.values()].find(({ recipients }) => recipients?.[0].id === userId)
    const channel = known ?? { id: this.#snowflake(), type: DM, recipients: [user(userId)] }
    this.channels.set(channel.id, channel)
    return channel.id
  }

  write(channelId: string, author, content: string, { replyTo, ...rest } = {}) {
    const id = this.#snowflake()
    const { guild_id, type: channel_type } = this.channels.get(channelId)
    const message = {
      id,
      channel_id: channelId,
      author,
      content,
      type: replyTo ? 19 : 0,
      timestamp: new Date(Number(BigInt(id) >> 22n) + EPOCH_MS).toISOString(),
      edited_timestamp: null,
      mention_everyone: false,
      mentions: content.includes(`<@${DISCORD_APP}>`) || replyTo?.author === BOT ? [BOT] : [],
      mention_roles: [],
      attachments: [],
      embeds: [],
      components: [],
      ...(replyTo && {
        referenced_message: replyTo,
        message_reference: { message_id: replyTo.id, channel_id: channelId },
      }),
      ...rest,
    }
    this.messages.push(message)
    this.#dispatch('MESSAGE_CREATE', { ...message, guild_id, channel_type })
    return message
  }

  repeat() {
    this.#dispatch('MESSAGE_CREATE', { ...this.messages.findLast(({ author }) => author !== BOT), channel_type: DM })
  }

  #interaction(userId: string, label: string) {
    const buttonIn = ({ components }) =>
      components.flatMap((row) => row.components).find((button) => button.label.startsWith(label) && !button.disabled)
    const message = this.posts().findLast(buttonIn)
    const channel = this.channels.get(message.channel_id)
    const member = { user: user(userId), roles: [], permissions: '0' }
    return {
      id: this.#snowflake(),
      application_id: DISCORD_APP,
      type: 3,
      token: 'interaction-token',
      version: 1,
      channel,
      channel_id: channel.id,
      ...(channel.guild_id ? { guild_id: GUILD, member } : { user: member.user }),
      message,
      data: { component_type: 2, custom_id: buttonIn(message).custom_id },
      app_permissions: '0',
      entitlements: [],
      authorizing_integration_owners: {},
    }
  }

  press = (userId: string, label: string) => this.#dispatch('INTERACTION_CREATE', this.#interaction(userId, label))

  /** A press as it comes to an app that has an interactions endpoint. */
  pressRequest(userId: string, label: string) {
    const body = JSON.stringify(this.#interaction(userId, label))
    const timestamp = String(Math.floor(this.now() / 1000))
    const signature = sign(null, Buffer.from(timestamp + body), discordKeys.privateKey).toString('hex')
    const headers = { 'x-signature-ed25519': signature, 'x-signature-timestamp': timestamp }
    return new Request('http://127.0.0.1/', { method: 'POST', headers, body })
  }

  async handle(method, { pathname, searchParams }, body, headers) {
    const [, version, resource, id, edge, messageId, part, emoji] = pathname.split('/')
    this.require(version === 'v10', 'The version is 10.')
    if (resource === 'interactions') return undefined
    if (headers.get('authorization') !== 'Bot discord-token') throw new Refusal(401, { code: 0, message: '401' })
    if (resource === 'gateway') {
      const limit = { total: 1000, remaining: 999, reset_after: 1000, max_concurrency: 1 }
      return { url: this.url.replace('http', 'ws'), shards: 1, session_start_limit: limit }
    }
    if (resource === 'users') return this.channels.get(this.dm(body.recipient_id))
    const channel = this.channels.get(id)
    if (!channel) throw new Refusal(404, { code: 10003, message: 'Unknown Channel' })
    if (!edge) return channel
    if (edge === 'typing') return void this.signs.push('typing')
    const inChannel = this.messages.filter(({ channel_id }) => channel_id === id)
    if (method === 'GET') {
      const [limit, before] = [Number(searchParams.get('limit') ?? 50), searchParams.get('before')]
      this.require(limit >= 1 && limit <= 100, 'A page has 1 to 100 messages.')
      return inChannel
        .filter((message) => !before || BigInt(message.id) < BigInt(before))
        .slice(-limit)
        .reverse()
    }
    if (!messageId) return this.#create(id, body)
    const message = inChannel.find((message) => message.id === messageId)
    if (!message) throw new Refusal(404, { code: 10008, message: 'Unknown Message' })
    if (part === 'threads') return this.#startThread(channel, message)
    if (part === 'reactions') {
      this.require(/^\p{RGI_Emoji}$/v.test(decodeURIComponent(emoji)), 'Unknown Emoji')
      return void this.signs.push('reaction')
    }
    this.require(message.author === BOT, "Only the app's own messages can be changed.")
    if (method === 'DELETE') return void this.messages.splice(this.messages.indexOf(message), 1)
    this.#check(id, { ...message, ...body })
    // A field that is left out stays as it was.
    return Object.assign(message, body, { edited_timestamp: new Date(this.now()).toISOString() })
  }

  #startThread(channel, { id }) {
    if (channel.type !== TEXT)
      throw new Refusal(400, { code: 50024, message: 'Cannot execute action on this channel type' })
    if (this.channels.has(id)) throw new Refusal(400, { code: 160004, message: 'A thread has already been created' })
    const metadata = { archived: false, auto_archive_duration: 1440, archive_timestamp: new Date().toISOString() }
    const thread = {
      id,
      type: THREAD,
      guild_id: GUILD,
      parent_id: channel.id,
      name: 'Thread',
      thread_metadata: metadata,
    }
    this.channels.set(id, thread)
    this.#dispatch('THREAD_CREATE', thread)
    return thread
  }

  async #create(channelId, body) {
    const upload = body['files[0]']
    const { content = '', ...rest } = upload ? JSON.parse(body.payload_json) : body
    const file = upload && `${upload.name} ${await upload.text()}`
    this.#check(channelId, { content, ...rest, file })
    const origin = this.messages.find(({ id }) => id === channelId)
    // The docs don't say when a thread gets its starter, so it comes as late as it can.
    if (origin && !this.messages.some(({ channel_id }) => channel_id === channelId))
      this.write(channelId, BOT, '', { type: STARTER, referenced_message: origin })
    return this.write(channelId, BOT, content.trim(), { ...rest, file })
  }

  #check(channelId, { content, embeds = [], components = [], file }) {
    const recent = (this.#writesMs.get(channelId) ?? []).filter((ms) => ms > this.now() - 5000)
    if (recent.length >= 5)
      throw new Refusal(429, { message: 'You are being rate limited.', retry_after: 1.5, global: false })
    this.#writesMs.set(channelId, [...recent, this.now()])
    const buttons = components.flatMap((row) => row.components)
    this.require(content.trim() || embeds.length > 0 || file, 'Cannot send an empty message')
    this.require(content.length <= 2000, 'Content has 2,000 characters at most.')
    this.require(!/@everyone|@here|<@&\d+>/.test(content.replace(/\p{Cf}/gu, '')), 'It pinged a group.')
    this.require(
      embeds.every((e) => isWithin(e.title, 256) && isWithin(e.description, 4096)),
      'An embed is too long.',
    )
    this.require(components.length <= 5 && components.every((row) => row.components.length <= 5), 'Too many buttons.')
    this.require(
      buttons.every((b) => isWithin(b.label, 80) && isWithin(b.custom_id, 100)),
      'A button is too long.',
    )
    this.require(new Set(buttons.map((b) => b.custom_id)).size === buttons.length, 'Each custom_id is distinct.')
  }
}
