import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { onTestFinished } from 'vitest'
import { foundIn, Refusal, readText } from './telegram-text.ts'

export const BOT_TOKEN = '7000:mock-token_of-the-bot'
export const BOT = { id: 7000, is_bot: true, first_name: 'Helper', username: 'helper_bot' }
export const ANN = { id: 42, is_bot: false, first_name: 'Ann' }
export const BOB = { id: 43, is_bot: false, first_name: 'Bob', username: 'bobby' }
export const GROUP = { id: -500, type: 'group', title: 'Team' }
export const FORUM = { id: -1000600, type: 'supergroup', title: 'Forum', is_forum: true }
export const privateChat = ({ id, first_name }) => ({ id, type: 'private', first_name })

const PLACE = 'chat_id message_thread_id'
const TEXT = 'text parse_mode link_preview_options reply_markup'
/** Telegram ignores a parameter that it doesn't know, which would hide a misspelt one. */
const PARAMETERS = {
  getMe: '',
  getUpdates: 'offset limit timeout allowed_updates',
  setWebhook: 'url secret_token max_connections allowed_updates',
  getWebhookInfo: '',
  getMyCommands: '',
  setMyCommands: 'commands',
  getChat: 'chat_id',
  getChatMember: 'chat_id user_id',
  getFile: 'file_id',
  sendMessage: `${PLACE} ${TEXT} disable_notification`,
  sendDocument: `${PLACE} document disable_notification`,
  editMessageText: `chat_id message_id ${TEXT}`,
  deleteMessage: 'chat_id message_id',
  setMessageReaction: 'chat_id message_id reaction',
  sendChatAction: `${PLACE} action`,
  answerCallbackQuery: 'callback_query_id text show_alert',
}

function refuseUnless(condition, description, ...rest) {
  if (!condition) throw new Refusal(description, ...rest)
}

function readForm(body, boundary) {
  const parts = body.toString().split(`--${boundary}`).slice(1, -1)
  const fields = Object.fromEntries(
    parts.map((part) => {
      const [, name, file_name, content] =
        /name="(\w+)"(?:;filename=([^\r;"]+))?\r\n(?:.+\r\n)?\r\n([\s\S]*)\r\n$/.exec(part)
      return [name, file_name ? { file_name, content } : content]
    }),
  )
  const { [fields.document.replace('attach://', '')]: document, ...rest } = fields
  return { ...rest, document }
}

/** The Bot API over HTTP on loopback, written from its docs and types. */
export class TelegramMock {
  now: () => number
  url = ''
  /** What Telegram still has to deliver. */
  updates = []
  /** What the chats show now, oldest first. */
  messages = []
  /** Each call's method, parameters and refusal. */
  calls = []
  chats = new Map([privateChat(ANN), GROUP, FORUM].map((chat) => [chat.id, chat]))
  files = new Map()
  commands = []
  webhook = undefined
  webhookFailure = undefined
  isPrivacyOn = false
  memberStatus = 'member'
  nextUpdateId = 900
  /** Runs before a call, and may throw a `Refusal`. */
  before = (_method, _params) => {}
  /** Runs once a call has had its effect. If it gives "lose", the connection breaks instead of answering. */
  after = (_method, _params) => {}
  /** Posts an update to the webhook. */
  deliver = (request) => fetch(request)
  #lastIds = new Map()
  #movedTo = new Map()
  #postTimes = []
  #queries = new Map()
  #allowed = undefined
  #poller = undefined
  #isPushing = false
  #server = createServer((request, response) => this.#answer(request, response))

  static async start(now = Date.now) {
    const mock = Object.assign(new TelegramMock(), { now })
    await once(mock.#server.listen(0, '127.0.0.1'), 'listening')
    mock.url = `http://127.0.0.1:${mock.#server.address().port}`
    onTestFinished(() => mock.close())
    return mock
  }

  close() {
    this.webhook = undefined
    this.#server.close().closeAllConnections()
  }

  get posts() {
    return this.messages.filter(({ from }) => from.id === BOT.id)
  }

  callsOf = (method) => this.calls.filter((call) => call.method === method)

  // What people do

  write(text, { from = ANN, chat = privateChat(from), topic, file, ...fields } = {}) {
    this.chats.set(chat.id, chat)
    const words = text === undefined ? {} : this.#words(text, file)
    const media = file && this.#media(file)
    const message = this.#add(chat, from, { ...this.#inTopic(chat, topic), ...words, ...media, ...fields })
    const isForBot = /^\/\w+@helper_bot/.test(text) || message.reply_to_message?.from?.id === BOT.id
    if (chat.type === 'private' || !this.isPrivacyOn || isForBot) this.push({ message })
    return message
  }

  edit(message, text) {
    Object.assign(message, text && this.#words(text), { edit_date: this.#date() })
    this.push({ edited_message: message })
  }

  press(message, label, from = ANN) {
    const { callback_data: data } = message.reply_markup.inline_keyboard
      .flat()
      .find(({ text }) => text.startsWith(label))
    const id = `query-${this.nextUpdateId}`
    this.#queries.set(id, this.now())
    this.push({ callback_query: { id, from, chat_instance: '1', data, message } })
  }

  /** Makes a group a supergroup. */
  migrate(group) {
    const chat = { ...group, id: group.id - 1e12, type: 'supergroup' }
    this.write(undefined, { chat: group, migrate_to_chat_id: chat.id })
    this.write(undefined, { chat, migrate_from_chat_id: group.id })
    this.#movedTo.set(group.id, chat.id)
    return chat
  }

  push(update) {
    if (this.#allowed && !this.#allowed.includes(Object.keys(update)[0])) return
    this.updates.push(structuredClone({ update_id: this.nextUpdateId++, ...update }))
    this.#poller?.resolve()
    void this.#pushAll()
  }

  /** Resolves once the bot has confirmed every update. */
  async confirmed() {
    while (this.updates.length > 0) await sleep(2)
  }

  #date = () => Math.floor(this.now() / 1000)

  #words = (text, file) =>
    file ? { caption: text, caption_entities: foundIn(text) } : { text, entities: foundIn(text) }

  #media({ kind = 'document', name, content }) {
    const file_id = `file-${this.files.size}`
    this.files.set(file_id, content)
    const file = { file_id, file_unique_id: file_id, file_size: content.length }
    if (kind === 'voice') return { voice: { ...file, duration: 2, mime_type: 'audio/ogg' } }
    if (kind === 'document') return { document: { ...file, file_name: name, mime_type: 'text/plain' } }
    return {
      photo: [
        { file_id: 'thumbnail', width: 90, height: 90 },
        { ...file, width: 800, height: 800 },
      ],
    }
  }

  #inTopic(chat, topic) {
    if (!topic) return {}
    const opening = {
      message_id: topic,
      chat,
      from: BOT,
      date: 1,
      forum_topic_created: { name: 'Topic', icon_color: 0 },
    }
    return { message_thread_id: topic, is_topic_message: true, reply_to_message: opening }
  }

  /** A supergroup numbers its own messages. All other chats share the bot's numbers. */
  #add(chat, from, fields) {
    const counter = chat.type === 'supergroup' ? chat.id : 0
    this.#lastIds.set(counter, (this.#lastIds.get(counter) ?? 0) + 1)
    const message = { message_id: this.#lastIds.get(counter), from, chat, date: this.#date(), ...fields }
    this.messages.push(message)
    return message
  }

  async #pushAll() {
    if (this.#isPushing) return
    this.#isPushing = true
    while (this.webhook && this.updates.length > 0) {
      const headers = {
        'content-type': 'application/json',
        'x-telegram-bot-api-secret-token': this.webhook.secret_token,
      }
      const request = new Request(this.webhook.url, { method: 'POST', headers, body: JSON.stringify(this.updates[0]) })
      const response = await this.deliver(request).catch(() => undefined)
      if (response?.ok) this.updates.shift()
      else {
        this.webhookFailure = response ? `Wrong response from the webhook: ${response.status}` : 'Connection refused'
        await sleep(50)
      }
    }
    this.#isPushing = false
  }

  // What the bot does

  async #answer(request, response) {
    const [, isFile, token, method] = /^(\/file)?\/bot([^/]*)\/(.*)$/.exec(request.url) ?? []
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    const body = await buffer(request).catch(() => undefined)
    if (!body) return
    const call = { method }
    try {
      refuseUnless(token === BOT_TOKEN, 'Unauthorized', 401)
      if (isFile && (await this.before('download')) === 'lose') return response.destroy()
      if (isFile) return response.end(this.files.get(method.replace('documents/', '')))
      refuseUnless(method in PARAMETERS, 'Not Found', 404)
      const [, boundary] = /boundary=(.*)/.exec(request.headers['content-type']) ?? []
      const params = boundary ? readForm(body, boundary) : JSON.parse(body.toString())
      this.calls.push(Object.assign(call, { params }))
      for (const name of Object.keys(params))
        refuseUnless(PARAMETERS[method].split(' ').includes(name), `unknown ${name}`)
      await this.before(method, params)
      const result = await this[method](params, response)
      if ((await this.after(method, params)) === 'lose') response.destroy()
      else send(200, { ok: true, result })
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      call.refusal = error.message
      send(error.status, {
        ok: false,
        error_code: error.status,
        description: error.message,
        parameters: error.parameters,
      })
    }
  }

  #chat(id) {
    const migrate_to_chat_id = this.#movedTo.get(Number(id))
    refuseUnless(!migrate_to_chat_id, 'group chat was upgraded to a supergroup chat', 400, { migrate_to_chat_id })
    refuseUnless(this.chats.has(Number(id)), 'chat not found')
    return this.chats.get(Number(id))
  }

  #message({ chat_id, message_id }, purpose) {
    const { id } = this.#chat(chat_id)
    const message = this.messages.find((each) => each.chat.id === id && each.message_id === message_id)
    refuseUnless(message, `message to ${purpose} not found`)
    return message
  }

  #post({ chat_id, message_thread_id: topic, disable_notification: silent }, content) {
    const chat = this.#chat(chat_id)
    refuseUnless(!topic || chat.is_forum, 'message thread not found')
    const within = (spanMs, id) =>
      this.#postTimes.filter((post) => post.atMs > this.now() - spanMs && (id ?? post.id) === post.id).length
    const isTooFast = within(1000, chat.id) >= 1 || within(1000) >= 30 || (chat.id < 0 && within(60_000, chat.id) >= 20)
    refuseUnless(!isTooFast, 'Too Many Requests: retry after 1', 429, { retry_after: 1 })
    this.#postTimes.push({ id: chat.id, atMs: this.now() })
    return this.#add(chat, BOT, { ...this.#inTopic(chat, topic && Number(topic)), ...content, silent })
  }

  #content({ text, parse_mode, reply_markup }) {
    for (const { text: label, callback_data: data } of reply_markup?.inline_keyboard.flat() ?? []) {
      refuseUnless(label, "can't parse inline keyboard button")
      refuseUnless(data && Buffer.byteLength(data) <= 64, 'BUTTON_DATA_INVALID')
    }
    return { ...readText(text, parse_mode), reply_markup }
  }

  getMe = () => ({ ...BOT, can_join_groups: true, can_read_all_group_messages: !this.isPrivacyOn })

  async getUpdates({ offset = 0, limit = 100, timeout = 0, allowed_updates = this.#allowed }, response) {
    refuseUnless(
      !this.webhook,
      "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first",
      409,
    )
    this.#allowed = allowed_updates
    const conflict = 'Conflict: terminated by other getUpdates request; make sure that only one bot instance is running'
    this.#poller?.reject(new Refusal(conflict, 409))
    this.updates = this.updates.filter(({ update_id }) => update_id >= offset)
    if (this.updates.length === 0 && timeout > 0) {
      const poller = Promise.withResolvers()
      this.#poller = poller
      const timer = setTimeout(poller.resolve, timeout * 1000)
      response.on('close', poller.resolve)
      await poller.promise.finally(() => clearTimeout(timer))
    }
    return this.updates.filter(({ update_id }) => update_id >= offset).slice(0, Math.min(limit, 100))
  }

  setWebhook(params) {
    refuseUnless(params.url.startsWith('https://'), 'bad webhook: An HTTPS URL must be provided for webhook')
    refuseUnless(/^[\w-]{1,256}$/.test(params.secret_token), 'secret token contains unallowed characters')
    this.webhook = params
    this.#allowed = params.allowed_updates
    void this.#pushAll()
    return true
  }

  getWebhookInfo = () => ({
    url: this.webhook?.url ?? '',
    has_custom_certificate: false,
    pending_update_count: this.updates.length,
    last_error_message: this.webhookFailure,
  })

  getMyCommands = () => this.commands

  setMyCommands({ commands }) {
    for (const { command, description } of commands)
      refuseUnless(/^[a-z\d_]{1,32}$/.test(command) && /^.{1,256}$/.test(description), 'BOT_COMMAND_INVALID')
    this.commands = commands
    return true
  }

  getChat = ({ chat_id }) => this.#chat(chat_id)

  getChatMember = ({ chat_id }) => this.#chat(chat_id) && { status: this.memberStatus, user: BOT }

  getFile({ file_id }) {
    refuseUnless(this.files.has(file_id), 'invalid file_id')
    refuseUnless(this.files.get(file_id).length <= 20 * 2 ** 20, 'file is too big')
    return { file_id, file_unique_id: file_id, file_path: `documents/${file_id}` }
  }

  sendMessage = (params) => this.#post(params, this.#content(params))

  sendDocument = (params) => this.#post(params, { document: params.document })

  editMessageText(params) {
    const message = this.#message(params, 'edit')
    refuseUnless(message.from.id === BOT.id, "message can't be edited")
    const content = this.#content(params)
    refuseUnless(
      !isDeepStrictEqual({ ...message, ...content }, message),
      'message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message',
    )
    return Object.assign(message, content, { edit_date: this.#date() })
  }

  deleteMessage(params) {
    const message = this.#message(params, 'delete')
    refuseUnless(this.#date() - message.date < 48 * 3600, "message can't be deleted for everyone")
    this.messages.splice(this.messages.indexOf(message), 1)
    return true
  }

  setMessageReaction({ reaction, ...params }) {
    refuseUnless(
      reaction.length <= 1 && reaction.every(({ emoji }) => ['👍', '👀', '👌'].includes(emoji)),
      'REACTION_INVALID',
    )
    this.#message(params, 'react').reaction = reaction[0]?.emoji
    return true
  }

  sendChatAction({ chat_id, action }) {
    refuseUnless(action === 'typing', 'wrong parameter action in request')
    return Boolean(this.#chat(chat_id))
  }

  answerCallbackQuery({ callback_query_id: id, text = '' }) {
    refuseUnless(
      this.now() - this.#queries.get(id) < 15_000,
      'query is too old and response timeout expired or query ID is invalid',
    )
    refuseUnless(text.length <= 200, 'MESSAGE_TOO_LONG')
    return this.#queries.delete(id)
  }
}

export const telegramConfig = (telegram, rest) => ({
  token: BOT_TOKEN,
  operators: [ANN.id],
  rootUrl: telegram.url,
  ...rest,
})

/** All that a person sees of a post. */
export const shown = ({ text, document, reply_markup }) =>
  [
    text ?? `${document.file_name} ${document.content}`,
    ...(reply_markup?.inline_keyboard.flat().map((key) => key.text) ?? []),
  ].join('\n')
