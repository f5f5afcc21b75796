import type { ChannelContext } from '../../src/channels/index.ts'
import type { Runtime, SessionEvent, Store } from '../../src/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { type SimulatedProcess, simulatedProcess } from '../support/process.ts'
import { agentPartsOf } from './agent.ts'
import type { ChatService } from './chat-service.ts'
import { Dice } from './dice.ts'
import { channelPlugins, memoryStore, type ParsedConfig, parseConfig, RESTORE_MARK, startRuntime } from './internals.ts'
import type { Moment } from './ledger.ts'
import type { Append } from './ledgers.ts'
import type { Fault, Plan } from './plan.ts'
import { TOOLS } from './toolbox.ts'
import { Outage, type World } from './world.ts'

const LATENCIES_MS = [1, 5, 100]
const JUMPS_MS = [-60_000, -2000, 2000, 60_000]
/** Servers that share a database keep their clocks closer than this. */
const LONE_JUMPS_MS = [...JUMPS_MS, 8000, 8000, -3_600_000, 3_600_000]

const DEFAULT_CONFIG = parseConfig({ timeZone: 'UTC' })
const parsedKeys = new Map<string, unknown>()

/** Few seeds share a whole config, and most share each of its keys, so these are what is parsed only once. */
function configOf({ config }: Plan): ParsedConfig {
  const entries = Object.entries(config).map(([key, value]) => {
    const json = JSON.stringify([key, value])
    if (!parsedKeys.has(json)) parsedKeys.set(json, Reflect.get(parseConfig({ timeZone: 'UTC', [key]: value }), key))
    return [key, parsedKeys.get(json)]
  })
  return { ...DEFAULT_CONFIG, ...Object.fromEntries(entries) }
}

export interface Server {
  /** Counts the processes of the run, from 1. */
  serial: number
  process: SimulatedProcess
  runtime: Runtime
  /** Where the chat service delivers messages to it. */
  chat?: ChannelContext
  /** How far its clock is from the true time. */
  skewMs: number
  /** It dies at the commit that brings this to zero. */
  commitsLeft: number
  disconnectedUntilMs: number
  /** Its next commit goes through, and it hears that it failed. */
  losesAnswer: boolean
}

/** The servers of one run, their store, and all that goes wrong with them. */
export class Servers {
  readonly #world: World
  readonly #chat: ChatService
  readonly #config: ParsedConfig
  /** All that the store has taken, from which a backup is made. */
  readonly #appended: Append[] = []
  readonly #cluster: ReturnType<typeof memoryCluster> | undefined
  /** The events that have been read from each session. Parsing them at every reading would be much of a run. */
  #parsed = new Map<string, SessionEvent[]>()
  readonly #channelPlugins: Awaited<ReturnType<typeof channelPlugins>> = []
  #store: Store
  #started: Server[] = []
  #backup: { made: Moment; appends: number } | undefined
  #processes = 0
  #failsUntilMs = 0

  constructor(world: World, chat: ChatService) {
    const { plan, clock, dice } = world
    this.#world = world
    this.#chat = chat
    this.#config = configOf(plan)
    this.#cluster = plan.isCluster ? memoryCluster(clock, () => !plan.losesNews || dice.chance(0.6)) : undefined
    this.#store = this.#cluster?.data ?? memoryStore()
  }

  /** The store itself, with no fault in the way. */
  get store(): Store {
    return this.#store
  }

  /** One that would answer a request now, if there is any. */
  any(): Server | undefined {
    const running = this.#started.filter(({ process }) => process.state() === 'running')
    return running.length > 0 ? this.#world.dice.pick(running) : undefined
  }

  /** Starts a process in place of each that has died, and says whether any had. */
  async repair(): Promise<boolean> {
    const wanted = this.#world.plan.servers
    this.#started = this.#started.filter(({ process }) => process.state() !== 'killed')
    if (this.#started.length === wanted) return false
    while (this.#started.length < wanted) this.#started.push(await this.#start())
    return true
  }

  /** Node keeps a combined abort signal for as long as it has a listener, and with it the whole run, even a killed one. */
  release(): void {
    for (const { process } of this.#started) process.kill()
    for (const plugin of this.#channelPlugins.splice(0)) void plugin.close?.()
  }

  strike(fault: Fault, aimedAt?: Server): void {
    const world = this.#world
    const { dice, clock, toolbox } = world
    const server = fault === 'none' ? undefined : (aimedAt ?? this.any())
    if (!server) return
    const { kill, freeze } = server.process
    world.faults.push({ fault, struck: world.now() })
    if (fault === 'crash') kill()
    else if (fault === 'crashAtCommit') server.commitsLeft = 1 + dice.below(4)
    else if (fault === 'shutdown') void server.runtime.close({ grace: dice.pick(['0s', '2s']) }).then(kill, kill)
    else if (fault === 'failCommits') this.#failsUntilMs = clock.now() + dice.pick([1, 500, 3000, 9000])
    else if (fault === 'freeze') freeze(dice.pick([1000, 20_000]))
    else if (fault === 'disconnect') server.disconnectedUntilMs = clock.now() + dice.pick([500, 3000, 9000])
    else if (fault === 'loseAnswer') server.losesAnswer = true
    else if (fault === 'jumpClock') this.#jumpClock(server)
    else if (fault === 'backup') this.#backup = { made: world.now(), appends: this.#appended.length }
    else if (fault === 'restore') this.#restore()
    else if (fault === 'changePreview') toolbox.changePreview(this.#toolInUse())
    else toolbox.changeGate(this.#toolInUse(), dice)
    if (fault === 'upgrade') kill()
  }

  #jumpClock(server: Server): void {
    const world = this.#world
    server.skewMs += world.dice.pick(world.plan.changes && !this.#cluster ? LONE_JUMPS_MS : JUMPS_MS)
    world.mostAheadMs = Math.max(world.mostAheadMs, server.skewMs)
  }

  #toolInUse(): string {
    const { ledgers, dice } = this.#world
    const waiting = ledgers.current.flatMap(({ view, steps }) => [
      ...view.actions.filter(({ endedAt }) => !endedAt),
      ...(steps.at(-1)?.proposed ?? []),
    ])
    return dice.pick(waiting.length > 0 ? waiting.map(({ tool }) => tool) : Object.keys(TOOLS))
  }

  /** The next process finds the latest backup in place of the store. */
  #restore(): void {
    const world = this.#world
    const { made, appends } = this.#backup ?? { made: world.now(), appends: this.#appended.length }
    for (const { process } of this.#started.splice(0)) process.kill()
    this.#backup = undefined
    this.#failsUntilMs = 0
    this.#appended.length = appends
    this.#store = memoryStore()
    this.#parsed = new Map()
    void this.#store.append(this.#appended)
    void this.#store.putRecords([RESTORE_MARK])
    for (const ledger of world.ledgers.current) ledger.rewind(made, world.now())
  }

  async #start(): Promise<Server> {
    const world = this.#world
    const { clock, plan } = world
    const serial = ++this.#processes
    const server = { serial, skewMs: 0, commitsLeft: Infinity, disconnectedUntilMs: 0 } as Server
    const { elapsed, after, defer } = clock
    const process = simulatedProcess(
      { now: () => clock.now() + server.skewMs, elapsed, after, defer },
      this.#connect(server),
      (call) => this.#carry(server, call),
    )
    server.process = process
    const parts = agentPartsOf(world, process.clock, serial)
    if (plan.chat) {
      const channels = [this.#chat.channelFor(server)]
      const plugins = await channelPlugins(this.#config, { channels })
      this.#channelPlugins.push(...plugins)
      parts.plugins.push(...plugins)
    }
    server.runtime = await startRuntime({
      ...parts,
      config: this.#config,
      store: process.store,
      clock: process.clock,
      random: new Dice(plan.seed, 100 + serial).bits,
      logger: { info() {}, warn() {}, error: (fields, message) => this.#noteLogged({ message, ...fields }) },
    })
    return server
  }

  /** The runtime logs an error's stack if it has not expected it. */
  #noteLogged(fields: { message: string; error?: string }): void {
    if ('stack' in fields && fields.error !== 'Outage') this.#world.errors.push(fields)
  }

  /** A server's hold on the store. Writes can fail, and the ledgers learn of those that don't. */
  #connect(server: Server): Store {
    const world = this.#world
    const store = this.#cluster?.node() ?? this.#store
    const parsed = this.#parsed
    return {
      ...store,
      append: (appends) => this.#append(server, store, appends),
      read: async (sessionId, after, limit) => {
        const events = parsed.get(sessionId) ?? []
        parsed.set(sessionId, events)
        for (const event of await store.read(sessionId, events.length, Infinity)) events[event.seq - 1] = event
        return events.slice(after, after + limit)
      },
      putRecords: async (changes) => {
        this.#requireRoom(server)
        if (this.#isLostInCrash(server)) return
        for (const { space, key } of changes) world.recordsWrittenMs.set(`${space} ${key}`, world.clock.now())
        await store.putRecords(changes)
      },
      erase: async (sessionId) => {
        if (this.#isLostInCrash(server)) return
        parsed.delete(sessionId)
        await store.erase(sessionId)
        world.ledgers.noteErasure(sessionId, world.now())
      },
    }
  }

  /** A call takes time on its way there and on its way back, so that its answer can be stale. */
  #carry(server: Server, call: () => unknown): unknown {
    const { plan, clock, dice, isOver } = this.#world
    const callIfConnected = () => {
      if (clock.now() < server.disconnectedUntilMs) throw new Outage('the connection is lost')
      return call()
    }
    // While a server starts, and while the checkers read, the clock stands still.
    if (!plan.hasSlowStore || isOver || !this.#started.includes(server)) return callIfConnected()
    const delayed = async () => {
      if (dice.chance(0.25)) await clock.sleep(dice.pick(LATENCIES_MS))
      const answer = await callIfConnected()
      if (dice.chance(0.25)) await clock.sleep(dice.pick(LATENCIES_MS))
      return answer
    }
    return delayed()
  }

  /** A server that is starting is spared, since it would only have to be started again. */
  #requireRoom(server: Server): void {
    if (this.#world.clock.now() < this.#failsUntilMs && server.runtime) throw new Outage('the disk is full')
  }

  /** A process that dies in the middle of a write may or may not have got it through before the next one starts. */
  #isLostInCrash(server: Server): boolean {
    return server.process.state() === 'killed' && (!this.#started.includes(server) || this.#world.dice.chance(0.5))
  }

  async #append(server: Server, store: Store, appends: readonly Append[]): ReturnType<Store['append']> {
    const world = this.#world
    if (world.clock.now() < this.#failsUntilMs) throw new Outage('the disk is full')
    if (!world.faultsEnded && --server.commitsLeft === 0) server.process.kill()
    if (this.#isLostInCrash(server)) return []
    const outcomes = await store.append(appends)
    const { order, ms } = world.now()
    const commit = { order, ms, process: server.serial }
    for (const [index, append] of appends.entries()) {
      if (outcomes[index] !== 'committed') continue
      this.#appended.push(append)
      world.ledgers.noteCommit(append, commit)
    }
    if (!server.losesAnswer || world.faultsEnded) return outcomes
    server.losesAnswer = false
    throw new Outage('the connection broke during the commit')
  }
}
