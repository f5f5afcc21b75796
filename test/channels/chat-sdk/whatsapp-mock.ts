import { createHmac } from 'node:crypto'
import { SECRET, WHATSAPP_NUMBER_ID } from './adapters.ts'
import { isWithin, Mock, Refusal } from './mock.ts'

const BUSINESS_PHONE = '15550783881'
export const graphError = (status: number, code: number, message: string) =>
  new Refusal(status, { error: { message: `(#${code}) ${message}`, type: 'OAuthException', code, fbtrace_id: 'A1' } })

/** WhatsApp's Cloud API: messages, media, and signed webhooks. */
export class WhatsAppMock extends Mock {
  posts = []
  #received = new Map()
  #media = new Map()
  #count = 0

  invalid = (rule: string) => graphError(400, 100, rule)
  isWrite = (call: string, { type }) => call.endsWith('/messages') && type !== undefined && type !== 'reaction'
  shown = () => this.posts.map(({ text }) => text)

  async handle(method, { pathname }, body, headers) {
    const token = /^Bearer (token-\d+)$/.exec(headers.get('authorization'))?.[1]
    if (!token) throw graphError(401, 190, 'Invalid OAuth access token.')
    const [, version, id, edge] = pathname.split('/')
    this.require(/^v\d+\.0$/.test(version), 'The path begins with a version.')
    if (method === 'GET') return { messaging_product: 'whatsapp', id, url: `${this.url}/media/${id}` }
    this.require(id === WHATSAPP_NUMBER_ID && body.messaging_product === 'whatsapp', 'Unknown number or product.')
    if (edge === 'media') {
      this.require(body.file instanceof File && body.file.type, 'A file has a type.')
      this.#media.set(String(++this.#count), await body.file.text())
      return { id: String(this.#count) }
    }
    if (body.status === 'read') {
      this.require(this.#received.has(body.message_id), 'Only a received message can be read.')
      if (body.typing_indicator?.type === 'text') this.signs.push('typing')
      return { success: true }
    }
    this.require(/^\d{7,15}$/.test(body.to), '`to` is a phone number.')
    const posted = `wamid.OUT${++this.#count}==`
    if (body.type === 'reaction') {
      const { message_id: target, emoji } = body.reaction
      this.require(this.#received.get(target) === body.to && /^\p{RGI_Emoji}$/v.test(emoji), 'Bad reaction.')
      this.signs.push('reaction')
    } else this.posts.push({ id: posted, to: body.to, token, ...this.#content(body) })
    return { messaging_product: 'whatsapp', contacts: [{ input: body.to, wa_id: body.to }], messages: [{ id: posted }] }
  }

  #content({ type, text, document, interactive }) {
    if (type === 'text') {
      this.require(isWithin(text.body, 4096), 'A text has 1 to 4,096 characters.')
      return { text: text.body }
    }
    if (type === 'document') {
      this.require(this.#media.has(document.id), 'Unknown media.')
      return { text: `${document.filename} ${this.#media.get(document.id)}` }
    }
    this.require(type === 'interactive' && interactive.type === 'button', `Unknown type ${type}.`)
    const { header, body, action } = interactive
    const buttons = action.buttons.map(({ reply }) => reply)
    const areDistinct = (field) => new Set(buttons.map((button) => button[field])).size === buttons.length
    this.require(isWithin(body.text, 1024) && (!header || isWithin(header.text, 60)), 'Body or header too long.')
    this.require(buttons.length >= 1 && buttons.length <= 3, 'A message has 1 to 3 buttons.')
    this.require(
      buttons.every(({ id, title }) => isWithin(id, 256) && isWithin(title, 20)),
      'A button is too long.',
    )
    this.require(areDistinct('id') && areDistinct('title'), 'Buttons are distinct.')
    return { text: `${header?.text}\n${body.text}`, buttons }
  }

  /** The webhook request for a change, as Meta signs it. */
  request(value, { url = 'http://127.0.0.1/', secret = SECRET, numberId = WHATSAPP_NUMBER_ID } = {}) {
    const metadata = { display_phone_number: BUSINESS_PHONE, phone_number_id: numberId }
    const changes = [{ field: 'messages', value: { messaging_product: 'whatsapp', metadata, ...value } }]
    const body = JSON.stringify({ object: 'whatsapp_business_account', entry: [{ id: '102290129340398', changes }] })
    const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`
    const headers = { 'content-type': 'application/json', 'x-hub-signature-256': signature }
    return new Request(url, { method: 'POST', headers, body })
  }

  message(from: string, content, id = `IN${++this.#count}`) {
    const fields = typeof content === 'string' ? { type: 'text', text: { body: content } } : content
    const message = { from, id: `wamid.${id}==`, timestamp: String(Math.floor(this.now() / 1000)), ...fields }
    this.#received.set(message.id, from)
    return { contacts: [{ profile: { name: `Person ${from.slice(-2)}` }, wa_id: from }], messages: [message] }
  }

  reply = (from: string, body: string, post = this.posts.at(-1)) =>
    this.message(from, { type: 'text', text: { body }, context: { from: BUSINESS_PHONE, id: post.id } })

  press(from: string, label: string) {
    const isMeant = ({ title }) => title.startsWith(label)
    const post = this.posts.findLast(({ buttons }) => buttons?.some(isMeant))
    const interactive = { type: 'button_reply', button_reply: post.buttons.find(isMeant) }
    return this.message(from, { type: 'interactive', interactive, context: { from: BUSINESS_PHONE, id: post.id } })
  }
}
