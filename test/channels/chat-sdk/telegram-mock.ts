import { isDeepStrictEqual } from 'node:util'
import { parseMarkdown, toPlainText } from 'chat'
import { SECRET, TELEGRAM_TOKEN } from './adapters.ts'
import { isWithin, Mock, Refusal } from './mock.ts'

const BOT = { id: 7000, is_bot: true, first_name: 'Helper', username: 'helper_bot' }
const refusal = (code: number, description: string) => new Refusal(code, { ok: false, error_code: code, description })
const person = (id: number) => ({ id, is_bot: false, first_name: `Person ${id}` })
const chatOf = (id: number) => (id > 0 ? { id, type: 'private' } : { id, type: 'supergroup', title: 'Group' })

/** Telegram's Bot API. A rich message comes back as plain paragraphs. */
export class TelegramMock extends Mock {
  messages = []
  /** The updates that no `offset` has confirmed yet. */
  updates = []
  polls = 0
  #counts = new Map()
  #files = new Map()
  #endPoll = () => {}
  #updateId = 0

  invalid = (rule: string) => refusal(400, `Bad Request: ${rule}`)
  isWrite = (call: string) => /\/(sendMessage|sendRichMessage|editMessageText)$/.test(call)
  posts = () => this.messages.filter(({ from }) => from === BOT)
  shown = () => this.posts().map(({ text, file, rich_message }) => file ?? text ?? rich_message.blocks[0].text)

  #add(chatId: number, from, fields) {
    // Each chat numbers its own messages.
    this.#counts.set(chatId, (this.#counts.get(chatId) ?? 0) + 1)
    const message = { message_id: this.#counts.get(chatId), chat: chatOf(chatId), from, date: this.#date(), ...fields }
    this.messages.push(message)
    return message
  }

  #date = () => Math.floor(this.now() / 1000)

  update(fields) {
    const update = structuredClone({ update_id: ++this.#updateId, ...fields })
    this.updates.push(update)
    this.#endPoll()
    return update
  }

  write(userId: number, text: string, { chatId = userId, file, ...rest } = {}) {
    const [start = '', mark] = /^([/@])[\w@]+/.exec(text) ?? []
    const entities = mark && [{ type: mark === '/' ? 'bot_command' : 'mention', offset: 0, length: start.length }]
    const fileId = `file${this.#files.size}`
    if (file) this.#files.set(fileId, file.content)
    const document = file && { file_id: fileId, file_unique_id: fileId, file_name: file.name, mime_type: 'text/plain' }
    const content = file ? { caption: text, document } : { text, entities }
    return this.update({ message: this.#add(chatId, person(userId), { ...content, ...rest }) })
  }

  edit = ({ message }, text: string) => this.update({ edited_message: { ...message, text, edit_date: this.#date() } })

  press(userId: number, label: string) {
    const buttonIn = ({ reply_markup }) =>
      reply_markup?.inline_keyboard.flat().find(({ text }) => text.startsWith(label))
    const message = this.posts().findLast(buttonIn)
    const query = { id: `query${this.#updateId}`, from: person(userId), message, chat_instance: '1' }
    return this.update({ callback_query: { ...query, data: buttonIn(message).callback_data } })
  }

  request = (update) =>
    new Request('http://127.0.0.1/', {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-telegram-bot-api-secret-token': SECRET },
      body: JSON.stringify(update),
    })

  async handle(_method, { pathname }, body, _headers, signal) {
    const [, file, token, name] = /^(\/file)?\/bot([^/]+)\/(.*)$/.exec(pathname)
    if (token !== TELEGRAM_TOKEN) throw refusal(401, 'Unauthorized')
    if (file) return new Response(this.#files.get(name))
    return { ok: true, result: await this.#call(name, body, signal) }
  }

  async #call(name, body, signal) {
    if (name === 'getMe') return BOT
    if (name === 'deleteWebhook' || name === 'answerCallbackQuery') return true
    if (name === 'getUpdates') return this.#poll(body, signal)
    if (name === 'getFile') return { file_id: body.file_id, file_path: body.file_id }
    if (name === 'sendChatAction') return this.signs.push('typing') > 0
    const chatId = Number(body.chat_id)
    if (name === 'sendMessage' || name === 'sendRichMessage') return this.#add(chatId, BOT, this.#content(body))
    if (name === 'sendDocument')
      return this.#add(chatId, BOT, { file: `${body.document.name} ${await body.document.text()}` })
    if (!['editMessageText', 'deleteMessage', 'setMessageReaction'].includes(name)) throw refusal(404, 'Not Found')
    const message = this.messages.find(({ chat, message_id }) => chat.id === chatId && message_id === body.message_id)
    if (!message) throw this.invalid('message not found')
    if (name === 'deleteMessage') return this.messages.splice(this.messages.indexOf(message), 1).length > 0
    if (name === 'setMessageReaction') {
      this.require(['👍', '👀', '👌'].includes(body.reaction[0].emoji), 'REACTION_INVALID')
      return this.signs.push('reaction') > 0
    }
    const content = this.#content(body)
    if (Object.entries(content).every(([key, value]) => isDeepStrictEqual(value, message[key])))
      throw this.invalid('message is not modified')
    return Object.assign(message, content, { edit_date: this.#date() })
  }

  async #poll({ offset = 0, timeout, limit = 100 }, signal) {
    const own = ++this.polls
    this.updates = this.updates.filter(({ update_id }) => update_id >= offset)
    this.#endPoll()
    if (this.updates.length === 0 && timeout > 0) {
      const ended = Promise.withResolvers()
      this.#endPoll = ended.resolve
      const timer = setTimeout(ended.resolve, timeout * 1000)
      signal.addEventListener('abort', ended.resolve)
      await ended.promise.finally(() => clearTimeout(timer))
      if (own !== this.polls) throw refusal(409, 'Conflict: terminated by other getUpdates request')
    }
    return this.updates.slice(0, limit)
  }

  #content({ text: written, parse_mode, reply_markup, rich_message: rich }) {
    if (rich) {
      this.require(isWithin(rich.markdown, 32_768), 'A rich message has 1 to 32,768 characters.')
      const blocks = [{ type: 'paragraph', text: toPlainText(parseMarkdown(rich.markdown)) }]
      return { text: undefined, rich_message: { blocks }, reply_markup: undefined }
    }
    const text = parse_mode === 'MarkdownV2' ? this.#parsed(written) : written
    const buttons = reply_markup?.inline_keyboard.flat() ?? []
    this.require(isWithin(text, 4096), 'A text has 1 to 4,096 characters.')
    this.require(
      buttons.every(({ callback_data }) => Buffer.byteLength(callback_data) <= 64),
      'BUTTON_DATA_INVALID',
    )
    return { text, reply_markup: buttons.length > 0 ? reply_markup : undefined }
  }

  #parsed(written: string) {
    const tokens =
      /\\(.)|```\w*\n((?:\\.|[^`\\])*)```|`((?:\\.|[^`\\])*)`|\]\((?:\\.|[^)\\])*\)|^>|[*_~[]|([\]()`>#+=|{}.!-])/gms
    return written.replace(tokens, (_, escaped, block, inline, reserved) => {
      this.require(!reserved, `can't parse entities: Character '${reserved}' is reserved`)
      return escaped ?? (block ?? inline ?? '').replace(/\\(.)/g, '$1')
    })
  }
}
