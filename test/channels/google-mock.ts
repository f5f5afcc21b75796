import { createPrivateKey, createSign, createVerify, generateKeyPairSync, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text as readBody } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { departures } from './chat-types.ts'

export const CHAT_ACCOUNT = 'chat@system.gserviceaccount.com'
const SCOPE = 'https://www.googleapis.com/auth/'
const SPACES = { 'spaces/ops': 'SPACE', 'spaces/team': 'SPACE', 'spaces/dm': 'DIRECT_MESSAGE' }

const newKeys = () =>
  generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  })
export const KEYS = { account: newKeys(), google: newKeys() }

/** Reading a key takes longer than signing with it. */
const GOOGLES_KEY = createPrivateKey(KEYS.google.privateKey)

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url')

export function signedToken(claims, privateKey = GOOGLES_KEY) {
  const iat = Math.floor(Date.now() / 1000)
  const unsigned = `${encoded({ alg: 'RS256', kid: 'k1' })}.${encoded({ iat, exp: iat + 3600, ...claims })}`
  return `${unsigned}.${createSign('RSA-SHA256').update(unsigned).sign(privateKey, 'base64url')}`
}

class Refusal extends Error {
  constructor(code, status, explanation) {
    super(status)
    this.explanation = explanation
    this.code = code
  }
}

function must(condition, code = 400, status = 'INVALID_ARGUMENT', explanation = undefined) {
  if (!condition) throw new Refusal(code, status, explanation)
}

export const APP = { name: 'users/100', type: 'BOT' }

/** There are as many direct conversations as a test needs: `spaces/dm-1` and so on. */
const typeOf = (name) => SPACES[name?.replace(/^(spaces\/dm)-\d+$/, '$1')]

export const spaceNamed = (name) => ({
  name,
  spaceType: typeOf(name),
  singleUserBotDm: typeOf(name) === 'DIRECT_MESSAGE',
})

/** Google's token endpoint, Chat and Pub/Sub on loopback, as strict as their documentation. */
export class GoogleMock {
  messages = []
  /** Each request, as `METHOD path status`. */
  calls = []
  queue = []
  isRevoked = false
  /** The content of each uploaded file, by its `resourceName`. */
  files = new Map()
  /** What is left of the messages that people have deleted. */
  deleted = []
  /** What a failure from `fault` says. */
  explanation = undefined
  /** Gives a status to fail a request with, or `lost` to carry it out and drop the answer. */
  fault = () => undefined
  /** Runs once a request has had its effect. The answer waits for it. */
  after = (_call) => {}
  #tokens = new Map()
  #requests = new Map()
  #lastWriteMs = new Map()

  static async start(now) {
    const mock = new GoogleMock()
    mock.now = now
    const server = createServer((request, response) => mock.#serve(request, response)).listen(0, '127.0.0.1')
    await once(server, 'listening')
    onTestFinished(() => void server.close().closeAllConnections())
    mock.url = `http://127.0.0.1:${server.address().port}`
    mock.credentials = join(tempDir(), 'key.json')
    const key = { client_email: 'app@example.iam.gserviceaccount.com', private_key: KEYS.account.privateKey }
    writeFileSync(mock.credentials, JSON.stringify(key))
    return mock
  }

  /** What the app has posted. */
  get posts() {
    return this.messages.filter(({ sender }) => sender.type === 'BOT')
  }

  add(space, fields) {
    const thread = { name: fields.thread?.name ?? `${space}/threads/${randomUUID()}` }
    const createTime = new Date(this.now()).toISOString()
    const message = { name: `${space}/messages/${randomUUID()}`, createTime, ...fields, thread }
    this.messages.push(message)
    return message
  }

  edit(message, text) {
    Object.assign(message, { text, argumentText: text, lastUpdateTime: new Date(this.now()).toISOString() })
  }

  delete(message) {
    const { name, sender, thread, createTime } = message
    this.messages.splice(this.messages.indexOf(message), 1)
    this.deleted.push({ name, sender, thread, createTime, deleteTime: new Date(this.now()).toISOString() })
  }

  publish(event) {
    const message = {
      data: Buffer.from(JSON.stringify(event)).toString('base64'),
      publishTime: new Date(this.now()).toISOString(),
    }
    this.queue.push({ ackId: randomUUID(), message, leasedUntilMs: 0 })
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.url)
    const call = `${request.method} ${url.pathname}`
    const body = await readBody(request).catch(() => '')
    const fault = this.fault(call)
    let [status, answer] = [200, {}]
    try {
      must(typeof fault !== 'number', fault, 'UNAVAILABLE', this.explanation)
      answer = this.#answer(request, url, body)
    } catch (error) {
      status = error.code ?? 500
      answer =
        url.pathname === '/token'
          ? { error: error.message, error_description: 'Invalid JWT Signature.' }
          : { error: { status: error.message, message: error.explanation } }
    }
    this.calls.push(`${call} ${status}`)
    await this.after(call)
    if (fault === 'lost') response.destroy()
    else if (answer instanceof Uint8Array) response.end(answer)
    else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer))
  }

  #answer({ method, headers }, { pathname, searchParams }, body) {
    if (pathname === '/token') return this.#grant(new URLSearchParams(body).get('assertion'))
    if (pathname === '/oauth2/v1/certs' || pathname.endsWith(`/x509/${CHAT_ACCOUNT}`))
      return { k1: KEYS.google.publicKey }
    const scope = this.#tokens.get(headers.authorization?.replace('Bearer ', ''))
    must(scope && !this.isRevoked, 401, 'UNAUTHENTICATED')
    const needs = (name) => must(scope === SCOPE + name, 403, 'PERMISSION_DENIED')
    const query = Object.fromEntries(searchParams)
    const [, verb] = /^\/v1\/projects\/p\/subscriptions\/s:(\w+)$/.exec(pathname) ?? []
    const [, space, messages, id] = /^\/v1\/(spaces\/[\w-]+)(\/messages)?(?:\/(.+))?$/.exec(pathname) ?? []
    const isList = messages && !id && method === 'GET'
    needs(verb ? 'pubsub' : isList ? 'chat.app.messages.readonly' : 'chat.bot')
    if (verb) return this.#pubsub(verb, JSON.parse(body))
    if (pathname === '/v1/spaces') return { spaces: Object.keys(SPACES).map(spaceNamed) }
    if (pathname.startsWith('/v1/media/')) {
      const file = this.files.get(decodeURIComponent(pathname.slice('/v1/media/'.length)))
      must(query.alt === 'media')
      must(file, 404, 'NOT_FOUND')
      return file
    }
    must(typeOf(space), 404, 'NOT_FOUND')
    if (!messages) return spaceNamed(space)
    if (isList) return this.#list(space, query)
    if (method !== 'GET') this.#countWrite(space, body)
    return id ? this.#onMessage(method, space, id, query, body) : this.#create(space, query, JSON.parse(body))
  }

  #grant(assertion) {
    const [header, claims, signature] = assertion.split('.')
    const isSigned = createVerify('RSA-SHA256')
      .update(`${header}.${claims}`)
      .verify(KEYS.account.publicKey, signature, 'base64url')
    must(isSigned && !this.isRevoked, 400, 'invalid_grant')
    const token = randomUUID()
    this.#tokens.set(token, JSON.parse(Buffer.from(claims, 'base64url')).scope)
    return { access_token: token, expires_in: 3600 }
  }

  #countWrite(space, body) {
    must(this.now() - (this.#lastWriteMs.get(space) ?? 0) >= 1000, 429, 'RESOURCE_EXHAUSTED')
    this.#lastWriteMs.set(space, this.now())
    must(Buffer.byteLength(body) <= 32_000)
    must(body === '' || departures(JSON.parse(body), 'Schema$Message').length === 0)
  }

  #create(space, query, { thread, ...content }) {
    const { requestId, messageId, messageReplyOption } = query
    must(departures(query, 'Params$Resource$Spaces$Messages$Create').length === 0)
    must(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(requestId) && /^client-[a-z0-9-]{1,56}$/.test(messageId))
    must(content.text?.trim() || content.cardsV2)
    if (this.#requests.has(requestId)) return { name: this.#requests.get(requestId) }
    must(!this.messages.some((message) => message.clientAssignedMessageId === messageId), 409, 'ALREADY_EXISTS')
    // Like the real service, it says nothing when a reply misses its thread.
    const isReply =
      SPACES[space] === 'SPACE' &&
      /^REPLY_MESSAGE_(FALLBACK_TO_NEW_THREAD|OR_FAIL)$/.test(messageReplyOption) &&
      this.messages.some((message) => message.thread.name === thread?.name)
    const sender = APP
    const created = this.add(space, {
      ...content,
      sender,
      clientAssignedMessageId: messageId,
      thread: isReply ? thread : undefined,
    })
    this.#requests.set(requestId, created.name)
    return created
  }

  #onMessage(method, space, id, { updateMask }, body) {
    const message = this.messages.find(
      (each) => each.name.startsWith(`${space}/`) && each.clientAssignedMessageId === id,
    )
    must(message, 404, 'NOT_FOUND')
    if (method === 'DELETE') this.messages.splice(this.messages.indexOf(message), 1)
    if (method === 'PATCH') {
      const field = { cards_v2: 'cardsV2', text: 'text' }[updateMask]
      must(field && JSON.parse(body)[field]?.length > 0)
      message[field] = JSON.parse(body)[field]
    }
    return method === 'DELETE' ? {} : message
  }

  #list(space, { filter, showDeleted, pageToken = '0' }) {
    const noDms = 'DMs are not supported for methods requiring app authentication with administrator approval.'
    must(typeOf(space) === 'SPACE', 400, 'INVALID_ARGUMENT', noDms)
    const [, after, thread] = /^create_time > "([^"]+)"(?: AND thread\.name = (\S+))?$/.exec(filter) ?? []
    must(after)
    const found = [...this.messages, ...(showDeleted === 'true' ? this.deleted : [])].filter(
      (message) =>
        !message.privateMessageViewer &&
        message.name.startsWith(`${space}/`) &&
        message.createTime > after &&
        (thread ?? message.thread.name) === message.thread.name,
    )
    const end = Number(pageToken) + 25
    const messages = found
      .slice(Number(pageToken), end)
      .map(({ sender: { email, ...sender }, ...message }) => ({ ...message, sender }))
    return messages.length === 0 ? {} : { messages, nextPageToken: end < found.length ? String(end) : undefined }
  }

  #pubsub(verb, { ackIds, maxMessages, permissions }) {
    if (verb === 'testIamPermissions') return { permissions }
    if (verb === 'acknowledge') {
      this.queue = this.queue.filter(({ ackId }) => !ackIds.includes(ackId))
      return {}
    }
    must(verb === 'pull' && maxMessages > 0)
    const free = this.queue.filter(({ leasedUntilMs }) => leasedUntilMs <= this.now()).slice(0, maxMessages)
    for (const entry of free) entry.leasedUntilMs = this.now() + 10_000
    return free.length === 0
      ? {}
      : { receivedMessages: free.map(({ ackId, message }) => ({ ackId, message })).reverse() }
  }
}
