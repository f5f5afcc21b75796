import { createHmac, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished } from 'vitest'
import { WebSocketServer } from 'ws'
import { manifestOf } from '../../src/channels/slack/manifest.ts'
import { faultOf, METHODS, pings } from './slack-rules.ts'

export const BOT_TOKEN = 'xoxb-1-only-for-tests'
export const APP_TOKEN = 'xapp-1-only-for-tests'
export const SIGNING_SECRET = 'signing-only-for-tests'
export const [APP, ANN, BOB, EVE, OTHER_APP] = ['UAPP', 'UANN', 'UBOB', 'UEVE', 'UOTHER']

const MANIFEST = manifestOf({ name: 'Helper', command: '/helper' })
const USERS = {
  [APP]: { name: 'helper', is_bot: true },
  [OTHER_APP]: { name: 'other', is_bot: true },
  [ANN]: { name: 'ann', real_name: 'Ann', tz: 'Asia/Tokyo' },
  [BOB]: { name: 'bob', real_name: 'Robert', profile: { display_name: 'Bob' }, tz: 'Europe/Madrid' },
  [EVE]: { name: 'eve' },
}
const KINDS = { C: ['channels', 'channel'], G: ['groups', 'group'], D: ['im', 'im'] }
const ACK_TIME_MS = 3000
/** Slack's three further attempts come at once, after 1 minute and after 5, for which no test can wait. */
const RETRIES_MS = [0, 200, 1000]
/** Slack may give fewer than were asked for. */
const PAGE = 20

const fail = (error, rest) => ({ ok: false, error, ...rest })

export function signedRequest(url, payload, nowMs, secret = SIGNING_SECRET) {
  const form = payload.command ? payload : payload.actions && { payload: JSON.stringify(payload) }
  const body = form ? String(new URLSearchParams(form)) : JSON.stringify(payload)
  const seconds = String(Math.floor(nowMs / 1000))
  const headers = {
    'content-type': form ? 'application/x-www-form-urlencoded' : 'application/json',
    'x-slack-request-timestamp': seconds,
    'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${seconds}:${body}`).digest('hex')}`,
  }
  return new Request(url, { method: 'POST', headers, body })
}

/** A workspace with an app that was made from our manifest: the Web API, files and Socket Mode, on loopback. */
export class SlackMock {
  scopes = new Set(MANIFEST.oauth_config.scopes.bot)
  /** The conversations that the app is in. It can see that any other `C…` exists. */
  joined = new Set(['GSTAFF', 'CTEAM'])
  messages = []
  files = new Map()
  calls = []
  signs = []
  /** What Slack would not accept, or should never be sent. A test fails if there is any. */
  violations = []
  /** The methods of the calls that went over a rate limit. */
  limited = []
  perMinute = {}
  /** How many deliveries are not over yet. */
  owed = 0
  sockets = []
  /** Set it to deliver by webhook. It takes a `Request`. */
  webhook
  /** May answer in Slack's place, before a call has its effect, or after. */
  before = () => {}
  after = () => {}
  #now
  #lastMicros = 0
  #times = new Map()
  #barredMs = new Map()
  #tickets = new Set()
  #acks = new Map()

  static async start(now) {
    const slack = new SlackMock()
    const server = createServer((request, response) => slack.#serve(request, response).catch(() => response.destroy()))
    const sockets = new WebSocketServer({ server, verifyClient: ({ req }) => slack.#tickets.delete(req.url) })
    sockets.on('connection', (socket) => slack.#greet(socket))
    await once(server.listen(0, '127.0.0.1'), 'listening')
    slack.#now = now
    slack.url = `http://127.0.0.1:${server.address().port}`
    onTestFinished(() => {
      slack.drop()
      server.close().closeAllConnections()
      expect(slack.violations).toEqual([])
    })
    return slack
  }

  get posts() {
    return this.messages.filter(({ user }) => user === APP)
  }

  /** Adds a message, of which the app hears nothing. */
  add(channel, fields) {
    if (channel.startsWith('D')) this.joined.add(channel)
    const message = { type: 'message', channel, user: ANN, ts: this.#nextTs(), ...fields }
    this.messages.push(message)
    return message
  }

  /** Resolves to whether the app confirmed it. A mention in a channel is two events. */
  async announce(message) {
    const mention = !message.channel.startsWith('D') && message.text?.includes(`<@${APP}>`)
    const events = [message, ...(mention ? [{ ...message, type: 'app_mention' }] : [])]
    return (await Promise.all(events.map((event) => this.#event(event)))).every(Boolean)
  }

  edit(message, text) {
    const previous_message = { ...message }
    Object.assign(message, { text, edited: { user: message.user, ts: this.#nextTs() } })
    return this.#change(message.channel, { subtype: 'message_changed', message, previous_message })
  }

  delete(message) {
    this.messages.splice(this.messages.indexOf(message), 1)
    const fields = { subtype: 'message_deleted', deleted_ts: message.ts, previous_message: message }
    return this.#change(message.channel, fields)
  }

  press(message, label, { user = ANN, typed = null } = {}) {
    const { action_id, value } = buttonsOf(message).find(({ text }) => text.text.startsWith(label))
    const values = message.blocks
      .filter(({ type }) => type === 'input')
      .map(({ block_id, element }) => [block_id, { [element.action_id]: { type: element.type, value: typed } }])
    return this.#deliver('interactive', {
      type: 'block_actions',
      user: { id: user },
      channel: { id: message.channel },
      message,
      state: { values: Object.fromEntries(values) },
      actions: [{ type: 'button', action_id, value, action_ts: this.#nextTs() }],
    })
  }

  command(text, channel_id, user_id = ANN) {
    const [{ command }] = MANIFEST.features.slash_commands
    return this.#deliver('slash_commands', { command, text, channel_id, user_id, trigger_id: randomUUID() })
  }

  /** Stores a file, and gives what a message says of it. */
  file(name, content, mimetype = 'text/plain') {
    const id = `F${this.files.size}`
    const url_private = `${this.url}/files-pri/T1-${id}/${encodeURIComponent(name)}`
    const described = { id, name, mimetype, size: Buffer.byteLength(content), url_private }
    this.files.set(id, { described, content })
    return described
  }

  /** Warns each connection, as Slack does every few hours. */
  refresh() {
    for (const socket of this.sockets) socket.send(JSON.stringify({ type: 'disconnect', reason: 'warning' }))
  }

  drop() {
    for (const socket of this.sockets.splice(0)) socket.terminate()
  }

  #nextTs() {
    this.#lastMicros = Math.max(this.#lastMicros + 1, Math.floor(this.#now()) * 1000)
    return String(this.#lastMicros).replace(/\d{6}$/, '.$&')
  }

  #change(channel, fields) {
    return this.#event({ type: 'message', channel, hidden: true, ts: this.#nextTs(), ...fields })
  }

  async #event(fields) {
    const [kind, channel_type] = KINDS[fields.channel[0]]
    const name = fields.type === 'message' ? `message.${kind}` : fields.type
    if (!MANIFEST.settings.event_subscriptions.bot_events.includes(name)) return false
    const event = structuredClone({
      ...fields,
      event_ts: fields.ts,
      ...(fields.type === 'message' && { channel_type }),
    })
    const payload = { type: 'event_callback', team_id: 'T1', event_id: `Ev${randomUUID()}`, event }
    this.owed++
    let answer = await this.#deliver('events_api', payload, 0)
    for (const [index, waitMs] of RETRIES_MS.entries())
      answer ??= await sleep(waitMs).then(() => this.#deliver('events_api', payload, index + 1))
    this.owed--
    return answer !== undefined
  }

  /** One attempt. It gives the app's answer, if that confirmed it. */
  async #deliver(type, payload, retry_attempt) {
    if (this.webhook) {
      const request = signedRequest('https://agent.example.com/v1/channels/slack', payload, this.#now())
      const response = await this.webhook(request)
      return response.ok ? JSON.parse((await response.text()) || '{}') : undefined
    }
    const socket = this.sockets.at(-1)
    if (!socket) return undefined
    const envelope_id = randomUUID()
    const acked = new Promise((resolve) => this.#acks.set(envelope_id, resolve))
    const accepts_response_payload = type === 'slash_commands'
    socket.send(JSON.stringify({ envelope_id, type, payload, accepts_response_payload, retry_attempt }))
    // Only an event comes again, so the rest are given time for a busy machine.
    return Promise.race([acked, sleep(ACK_TIME_MS * (type === 'events_api' ? 1 : 10), undefined, { ref: false })])
  }

  #greet(socket) {
    if (this.sockets.push(socket) > 10) this.violations.push('over 10 connections')
    socket.on('error', () => {})
    socket.on('close', () => {
      this.sockets = this.sockets.filter((other) => other !== socket)
    })
    socket.on('message', (data) => {
      const { envelope_id, payload = {} } = JSON.parse(data)
      if (!this.#acks.has(envelope_id)) this.violations.push('an acknowledgement of no envelope')
      this.#acks.get(envelope_id)?.(payload)
    })
    socket.send(JSON.stringify({ type: 'hello', num_connections: this.sockets.length }))
  }

  async #serve(request, response) {
    const body = await buffer(request)
    const [, root, name] = request.url.split('/')
    const token = request.headers.authorization?.replace('Bearer ', '')
    if (root === 'upload') {
      const file = this.files.get(request.url.split('/').at(-1))
      file.content = body
      return void response.writeHead(body.length === file.described.size ? 200 : 400).end()
    }
    if (root === 'files-pri') {
      const { described, content, movedTo } = this.files.get(name.replace('T1-', ''))
      if (movedTo) return void response.writeHead(302, { location: movedTo }).end()
      const mayRead = token === BOT_TOKEN && this.scopes.has('files:read')
      response.writeHead(200, { 'content-type': mayRead ? described.mimetype : 'text/html' })
      return void response.end(mayRead ? content : '<h1>Sign in to Slack</h1>')
    }
    const args = Object.fromEntries(new URLSearchParams(String(body)))
    this.calls.push({ method: name, args, atMs: this.#now() })
    let result = (await this.before(name, args)) ?? this.#refusal(name, args, token) ?? this.#answer(name, args)
    result = (await this.after(name, args)) ?? result
    if (result === 'hang up') return void response.destroy()
    const headers = { 'content-type': 'application/json', 'x-oauth-scopes': [...this.scopes].join(',') }
    if (result.retryAfter) {
      this.#barredMs.set(name, this.#now() + result.retryAfter * 1000)
      response.writeHead(429, { 'retry-after': result.retryAfter })
    } else response.writeHead(200, headers)
    response.end(JSON.stringify({ ok: true, ...result }))
  }

  #violate(method, error) {
    this.violations.push(`${method}: ${error}`)
    return fail(error)
  }

  #refusal(method, args, token) {
    if (!METHODS[method]) return this.#violate(method, 'unknown_method')
    const [required, optional, perMinute, scopes = ''] = METHODS[method]
    if (token !== BOT_TOKEN && token !== APP_TOKEN) return fail('invalid_auth')
    if (method.startsWith('apps.') !== (token === APP_TOKEN)) return fail('not_allowed_token_type')
    const known = `${required} ${optional}`.split(' ')
    if (
      required.split(' ').some((key) => key && !(key in args)) ||
      Object.keys(args).some((key) => !known.includes(key))
    )
      return this.#violate(method, 'invalid_arguments')
    const channel = args.channel ?? args.channel_id
    const asked = scopes.replace('*', KINDS[channel?.[0]]?.[0]).split(' ')
    const needed = asked.find((scope) => scope && !this.scopes.has(scope))
    if (needed) return fail('missing_scope', { needed })

    const waitMs = Math.max(
      (this.#barredMs.get(method) ?? 0) - this.#now(),
      this.#waitMs(method, this.perMinute[method] ?? perMinute, 60_000),
      method === 'chat.postMessage' ? this.#waitMs(channel, 1, 1000) : 0,
    )
    if (waitMs > 0) {
      this.limited.push(method)
      return fail('ratelimited', { retryAfter: Math.ceil(waitMs / 1000) })
    }
    if (!channel || this.joined.has(channel)) return undefined
    if (!channel.startsWith('C')) return fail('channel_not_found')
    return method === 'conversations.info' ? undefined : fail('not_in_channel')
  }

  #waitMs(scope, most, spanMs) {
    const times = (this.#times.get(scope) ?? []).filter((atMs) => atMs > this.#now() - spanMs)
    if (times.length >= most) return times[0] + spanMs - this.#now()
    this.#times.set(scope, [...times, this.#now()])
    return 0
  }

  #answer(method, args) {
    const { channel = args.channel_id, ts = args.timestamp, thread_ts } = args
    const message = this.messages.find((each) => each.channel === channel && each.ts === ts)
    if (ts && !message) return fail(method === 'conversations.replies' ? 'thread_not_found' : 'message_not_found')
    switch (method) {
      case 'auth.test':
        return { user: 'helper', user_id: APP, bot_id: 'BAPP', team: 'Pottery', team_id: 'T1' }
      case 'apps.connections.open': {
        const path = `/link/?ticket=${randomUUID()}`
        this.#tickets.add(path)
        return { url: this.url.replace('http', 'ws') + path }
      }
      case 'users.info':
        return USERS[args.user] ? { user: { id: args.user, ...USERS[args.user] } } : fail('user_not_found')
      case 'users.conversations':
        return paged(
          'channels',
          [...this.joined].map((id) => ({ id })),
          args,
        )
      case 'conversations.info':
        return { channel: { id: channel, is_channel: channel[0] !== 'D', is_private: channel[0] === 'G' } }
      case 'conversations.history':
      case 'conversations.replies':
        return paged('messages', this.#listed(args), args)
      case 'chat.postMessage':
      case 'chat.update':
        return this.#write(method, args, message)
      case 'chat.delete':
        return message.user === APP ? this.delete(message) && {} : fail('cant_delete_message')
      case 'reactions.add':
      case 'reactions.remove': {
        message.reactions ??= []
        const isAdding = method === 'reactions.add'
        if (message.reactions.includes(args.name) === isAdding)
          return fail(isAdding ? 'already_reacted' : 'no_reaction')
        message.reactions = isAdding
          ? [...message.reactions, args.name]
          : message.reactions.filter((name) => name !== args.name)
        if (isAdding) this.signs.push(args.name)
        return {}
      }
      case 'assistant.threads.setStatus':
        this.signs.push(`status: ${args.status}`)
        return {}
      case 'files.info':
        return this.files.has(args.file) ? { file: this.files.get(args.file).described } : fail('file_not_found')
      case 'files.getUploadURLExternal': {
        const { id } = this.file(args.filename, ' '.repeat(args.length))
        return { file_id: id, upload_url: `${this.url}/upload/v1/${id}` }
      }
      default: {
        const files = JSON.parse(args.files).map(({ id }) => this.files.get(id))
        const text = files.map(({ described, content }) => `${described.name} ${content}`).join()
        this.announce(this.add(channel, { user: APP, thread_ts, text, files: files.map(({ described }) => described) }))
        return { files: files.map(({ described }) => described) }
      }
    }
  }

  #write(method, args, message) {
    const fault = faultOf(args) ?? (pings(method, args) ? 'it pings somebody' : undefined)
    if (fault) return this.#violate(method, fault)
    if (message && message.user !== APP) return fail('cant_update_message')
    const { channel, thread_ts, text, blocks = '[]', metadata } = args
    const content = { text, blocks: JSON.parse(blocks), ...(metadata && { metadata: JSON.parse(metadata) }) }
    const written = Object.assign(message ?? this.add(channel, { user: APP, bot_id: 'BAPP', thread_ts }), content)
    // An app hears of its own posts too.
    if (message) this.#change(channel, { subtype: 'message_changed', message })
    else this.announce(written)
    return { channel, ts: written.ts, message: written }
  }

  /** A history lacks the replies in threads, and a thread always has its parent. */
  #listed({ channel, ts, oldest = 0, include_all_metadata }) {
    const all = this.messages.filter((message) => message.channel === channel)
    const isNew = (message) => Number(message.ts) >= Number(oldest)
    const chosen = ts
      ? all.filter((message) => message.ts === ts || (message.thread_ts === ts && isNew(message)))
      : all.filter((message) => !message.thread_ts && isNew(message)).reverse()
    return chosen.map(({ channel: _, metadata, ...message }) => {
      const latest_reply = all.findLast(({ thread_ts }) => thread_ts === message.ts)?.ts
      const shown = include_all_metadata === 'true' ? metadata : metadata && { event_type: metadata.event_type }
      return { ...message, ...(latest_reply && { thread_ts: message.ts, latest_reply }), metadata: shown }
    })
  }
}

function paged(name, items, { cursor = 0, limit = PAGE }) {
  const end = Number(cursor) + Math.min(limit, PAGE)
  return { [name]: items.slice(cursor, end), response_metadata: { next_cursor: end < items.length ? `${end}` : '' } }
}

export const buttonsOf = ({ blocks = [] }) =>
  blocks.flatMap(({ type, elements }) => (type === 'actions' ? elements : []))

/** What a person reads in a post. With blocks, its `text` is not shown. */
export function shown({ text, blocks = [] }) {
  const wordsOf = (node) => node.text?.text ?? node.text ?? node.elements?.map(wordsOf).join('') ?? ''
  return blocks.length > 0 ? blocks.map(wordsOf).join('\n') : text
}
