// What one participant can throw at a server. Run as a script, it sends one kind and reports the answers' statuses.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { TOKEN } from './http.ts'
import { times } from './measure.ts'

export interface Target {
  url: string
  /** The server's working folder. */
  dir: string
  sessionId: string
}

interface Flood {
  /** The most that the limits let through. A tenth of it is sent too. */
  within?: number
  worst: number
  send(flooder: Flooder, count: number): Promise<unknown>
}

const LONGEST_TEXT = 256 * 1024
const TABLE = '|a|b|\n|-|-|\n|1|2|\n\n'

class Flooder {
  readonly statuses: Record<number, number> = {}
  readonly target: Target
  longestRefusal = 0
  #token = TOKEN

  constructor(target: Target) {
    this.target = target
  }

  get path(): string {
    return `/sessions/${this.target.sessionId}`
  }

  async signIn(): Promise<void> {
    await this.asOperator('POST', '/sessions', { id: this.target.sessionId })
    this.#token = JSON.parse(await this.asOperator('POST', `${this.path}/tokens`, { name: 'Mal' })).token
  }

  asOperator(method: string, path: string, body?: object): Promise<string> {
    return this.request(method, path, body, TOKEN)
  }

  async request(method: string, path: string, body?: object | string, token = this.#token): Promise<string> {
    const response = await fetch(`${this.target.url}/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    }).catch(() => undefined)
    const text = (await response?.text().catch(() => '')) ?? ''
    const status = response?.status ?? 0
    this.statuses[status] = (this.statuses[status] ?? 0) + 1
    if (status >= 400) this.longestRefusal = Math.max(this.longestRefusal, text.length)
    return text
  }

  say(message: object | string): Promise<string> {
    return this.request('POST', `${this.path}/messages`, message)
  }

  /** Asks for something, and never reads the answer. */
  async leaveUnread(path: string, accept: string): Promise<void> {
    const socket = connect({ host: '127.0.0.1', port: Number(new URL(this.target.url).port) }).on('error', () => {})
    await once(socket, 'connect')
    socket.write(
      `GET /v1${path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${this.#token}\r\nAccept: ${accept}\r\n\r\n`,
    )
  }

  /** Closes the batch, and waits for its turn. */
  async finish(): Promise<void> {
    await this.say({ text: 'That is all.', now: true })
    const list = `/sessions?status=working&search=${this.target.sessionId}`
    while ((await this.asOperator('GET', list)).includes('"working"')) await sleep(100)
  }

  /** Leaves this many of the longest texts in the log, all in one turn. */
  async fillLog(count: number): Promise<void> {
    for (let index = 0; index < count; index++) {
      await this.say({ id: `m${index}`, text: '\u0001é語'.repeat(LONGEST_TEXT / 8) })
      await this.request('DELETE', `${this.path}/messages/m${index}`)
    }
  }
}

async function inTurn(count: number, send: (index: number) => Promise<unknown>): Promise<void> {
  for (let index = 0; index < count; index++) await send(index)
}

const atOnce = (count: number, send: () => Promise<unknown>): Promise<unknown> => Promise.all(times(count, send))

const picture = (bytes: number): object => ({
  attachments: [{ url: `data:image/png;base64,${randomBytes(bytes).toString('base64')}`, mediaType: 'image/png' }],
})

const listOf = (count: number, item: (index: number) => string): string => times(count, item).join()

export const FLOODS: Record<string, Flood> = {
  'messages of 15 MB': {
    worst: 33,
    async send(flooder, count) {
      await inTurn(count, () => flooder.say(picture(11_250_000)))
      await flooder.finish()
    },
  },
  'messages of 15 MB at once': {
    worst: 33,
    async send(flooder, count) {
      const body = JSON.stringify(picture(11_250_000))
      await atOnce(count, () => flooder.say(body))
      await flooder.finish()
    },
  },
  'pictures of 1 MB': {
    within: 60,
    worst: 250,
    async send(flooder, count) {
      await inTurn(count, () => flooder.say(picture(1_000_000)))
      await flooder.finish()
    },
  },
  'links of 15 MB': {
    worst: 33,
    async send(flooder, count) {
      const attachments = [{ url: `https://example.com/${'a'.repeat(15_000_000)}`, mediaType: 'image/png' }]
      await inTurn(count, () => flooder.say({ attachments }))
      await flooder.finish()
    },
  },
  'long texts': {
    within: 100,
    worst: 290,
    async send(flooder, count) {
      const chars = count > 100 ? LONGEST_TEXT : 20_000
      await inTurn(count, () => flooder.say({ text: 'word '.repeat(chars / 5) }))
      await flooder.finish()
    },
  },
  'tiny messages': {
    within: 290,
    worst: 2000,
    async send(flooder, count) {
      await inTurn(Math.ceil(count / 29), () => atOnce(29, () => flooder.say({ text: 'and' })))
      await flooder.finish()
    },
  },
  'unread streams': {
    within: 60,
    worst: 100,
    async send(flooder, count) {
      await flooder.say(picture(11_250_000))
      await flooder.fillLog(count)
      await atOnce(count, () => flooder.leaveUnread(`${flooder.path}/events`, 'text/event-stream'))
      await sleep(3000)
    },
  },
  'unread pages': {
    worst: 50,
    async send(flooder, count) {
      await flooder.fillLog(100)
      for (const path of [flooder.path, `${flooder.path}/events`])
        await atOnce(count, () => flooder.leaveUnread(path, 'application/json'))
      await sleep(3000)
    },
  },
  'exports of empty lines': {
    within: 140,
    worst: 140,
    async send(flooder, count) {
      await inTurn(count, async (index) => {
        await flooder.say({ id: `m${index}`, text: `a${'\n'.repeat(100_000)}b` })
        await flooder.request('DELETE', `${flooder.path}/messages/m${index}`)
      })
      for (const page of ['', '/handoff', '/export', '/export?format=jsonl'])
        await flooder.asOperator('GET', flooder.path + page)
    },
  },
  'Markdown tables': {
    within: 30,
    worst: 110,
    async send(flooder, count) {
      await inTurn(count, (index) => flooder.say({ text: `${index}\n\n${TABLE.repeat(1000)}` }))
      await flooder.finish()
    },
  },
  'long lists and unknown keys': {
    within: 10_000,
    worst: 1_000_000,
    async send(flooder, count) {
      const chat = `{"id":"${flooder.target.sessionId}","messages":[`
      for (const size of [count, count / 10, count / 25].map(Math.round)) {
        await flooder.say(`{"text":"a","attachments":[${listOf(size, () => '{}')}]}`)
        await flooder.say(`{${listOf(size, (index) => `"k${index}":1`)}}`)
        await flooder.say(`{"text":${'['.repeat(size)}${']'.repeat(size)}}`)
        await flooder.request('POST', `${flooder.path}/stop`, `{"unsentIds":[${listOf(size, () => '1')}]}`)
        await flooder.request('POST', '/chat', `${chat}${listOf(size, () => '{}')}]}`)
        const empty = (index: number): string => `{"id":"${index}","role":"user","parts":[]}`
        await flooder.request('POST', '/chat', `${chat}${listOf(Math.round(size / 4), empty)}]}`)
      }
    },
  },
  'lines of a response file': {
    within: 5000,
    worst: 500_000,
    async send(flooder, count) {
      const folder = join(flooder.target.dir, 'questions')
      const pending = (): string[] => readdirSync(folder).filter((name) => name.startsWith('pending-'))
      const earlier = pending()
      await flooder.asOperator('POST', `${flooder.path}/messages`, { text: 'ask', now: true })
      while (pending().length === earlier.length) await sleep(50)
      const [name = ''] = pending().filter((each) => !earlier.includes(each))
      writeFileSync(join(folder, name.replace('pending', 'response')), `## Question\n${'a\n'.repeat(count - 2)}`)
      await sleep(4000)
    },
  },
  'stray throws': {
    worst: 50,
    async send(flooder, count) {
      await inTurn(count, async () => {
        await flooder.say({ text: 'stray', now: true })
        await sleep(30)
      })
    },
  },
}

export type Outcome = Pick<Flooder, 'statuses' | 'longestRefusal'>

if (process.argv[1] === import.meta.filename) {
  const [kind = '', count, target = ''] = process.argv.slice(2)
  const flooder = new Flooder(JSON.parse(target))
  await flooder.signIn()
  await FLOODS[kind]?.send(flooder, Number(count))
  process.send?.({ statuses: flooder.statuses, longestRefusal: flooder.longestRefusal } satisfies Outcome)
}
