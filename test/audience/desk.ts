import type { Channel, ChannelContext } from '../../src/channels/index.ts'
import { createRuntime, type Person, type Runtime, type SessionView, type Store } from '../../src/index.ts'
import { createServer, type Server } from '../../src/server/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { type SimulatedProcess, simulatedProcess } from '../support/process.ts'
import { BUDGETS, markingAgent, markingJudges } from './agent.ts'
import { OPERATORS_ZONE, own, secret } from './markers.ts'

const TOKEN = 'the-first-operators-token'

export const PEOPLE = {
  pat: { id: own('pat', 'id'), name: 'pat', role: 'participant' },
  kim: { id: own('kim', 'id'), name: 'kim', role: 'participant' },
  namesake: { id: own('namesake', 'id'), name: 'ann', role: 'participant' },
  double: { id: own('double', 'id'), name: 'pat', role: 'participant' },
  /** He is signed in, and may not enter. */
  stranger: { id: 'stranger', name: 'pat', role: 'participant' },
  ann: { id: secret('operatorId'), name: 'ann', role: 'operator', timeZone: OPERATORS_ZONE },
  /** She only decides, so participants never learn even her name. */
  approver: { id: secret('operatorId').toUpperCase(), name: secret('approver'), role: 'operator' },
} satisfies Record<string, Person>

/** `operator` has the server's own token, and `nobody` has no credential. */
export type Who = keyof typeof PEOPLE | 'operator' | 'nobody'

/** Something that reached somebody. The text of a stream grows for as long as that is open. */
export interface Sight {
  who: Who
  surface: string
  status: number
  text: string
}

export interface Request {
  method?: string
  body?: unknown
  isStream?: boolean
  /** What kind of way out it is. Default: the answer to a command. */
  surface?: string
}

/** A real runtime behind a real server and a channel, which notes all that each person gets. */
export class Desk {
  readonly clock = virtualClock()
  readonly store: Store
  readonly sights: Sight[] = []
  /** For those who come by a token. The others are signed in by the application. */
  readonly tokens: Partial<Record<Who, string>> = { operator: TOKEN }
  sessionId = 'ticket'
  isStoreDown = false
  runtime!: Runtime
  channel!: ChannelContext
  readonly #calendars: string[]
  #process!: SimulatedProcess
  #server!: Server

  constructor({ store = memoryStore(), calendars = [] as string[] } = {}) {
    this.store = store
    this.#calendars = calendars
  }

  /** The session's path below `/v1`. */
  get path(): string {
    return `/sessions/${this.sessionId}`
  }

  async start(): Promise<void> {
    this.#process = simulatedProcess(this.clock, this.store, (call) =>
      this.isStoreDown ? Promise.reject(new Error(secret('storeFault'))) : call(),
    )
    let draws = this.sights.length
    this.runtime = await createRuntime({
      agent: markingAgent(this.clock),
      judges: markingJudges(this.clock),
      store: this.#process.store,
      clock: this.#process.clock,
      random: () => Math.imul(++draws, 0x9e3779b1) >>> 0,
      channels: [this.#pager()],
      config: {
        timeZone: 'UTC',
        budgets: BUDGETS,
        limits: { steps: 8, wakesInARow: 2, wakesPerHour: 4 },
        sentences: {
          turnBudget: secret('budgetNotice'),
          sessionBudget: secret('budgetNotice'),
          dayBudget: secret('budgetNotice'),
          restored: secret('restoreNotice'),
        },
        addenda: { enabled: true, channels: ['pager'], calendars: this.#calendars },
        questions: { channels: ['pager'], activeHours: 'always' },
        server: { participantRequestsPerMinute: 100_000 },
      },
    })
    const people: Partial<Record<string, Person>> = PEOPLE
    const authenticate = ({ headers }: globalThis.Request) => people[headers.get('x-user') ?? '']
    this.#server = createServer({ runtime: this.runtime, token: TOKEN, authenticate })
  }

  kill(): void {
    this.#process.kill()
    this.#server.close()
  }

  /** What operators see now. Nothing that is read through this counts as a sight. */
  view(): Promise<SessionView> {
    return this.runtime.view(this.sessionId)
  }

  /** Resolves once the answer has come as far as it can without time passing. */
  async call(who: Who, path: string, request: Request = {}): Promise<Sight> {
    const sight = this.begin(who, path, request)
    await this.clock.settle()
    return sight
  }

  begin(who: Who, path: string, { body, method, isStream, surface = 'command' }: Request = {}): Sight {
    const token = this.tokens[who]
    const request = new globalThis.Request(`http://localhost/v1${path}`, {
      method: method ?? (body === undefined ? 'GET' : 'POST'),
      headers: {
        ...(token ? { authorization: `Bearer ${token}` } : { 'x-user': who }),
        accept: isStream ? 'text/event-stream' : 'application/json',
        'content-type': 'application/json',
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    })
    const sight = { who, surface, status: 0, text: '' }
    this.sights.push(sight)
    void this.#server.fetch(request).then((response) => readInto(sight, response))
    return sight
  }

  /** A channel as docs/channels.md describes one. Its home is the operators', and every other address is Pat's. */
  #pager(): Channel {
    const show = (to: string, shown: unknown) => {
      const who = to.startsWith('home') ? 'operator' : 'pat'
      this.sights.push({ who, surface: 'channel', status: 200, text: JSON.stringify(shown) })
    }
    return {
      name: 'pager',
      home: 'home',
      buttons: true,
      start: (context) => {
        this.channel = context
      },
      async send({ key, to, text, card }) {
        show(to, text ?? card)
        return { id: key, thread: to === 'home' ? `home/${key}` : to }
      },
      update: async ({ to, card }) => show(to, card),
      stream: ({ to, markdown }) => show(to, markdown),
    }
  }
}

async function readInto(sight: Sight, { status, headers, body }: Response): Promise<void> {
  sight.status = status
  // A download's name is in its headers.
  const disposition = headers.get('content-disposition')
  if (disposition) sight.text += `${disposition}\n`
  const decoder = new TextDecoder()
  for await (const chunk of body ?? []) sight.text += decoder.decode(chunk, { stream: true })
}
