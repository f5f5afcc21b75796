import { ChatService } from './chat-service.ts'
import type { Ledger } from './ledger.ts'
import { ANN, PAT } from './people.ts'
import type { Plan } from './plan.ts'
import { type Server, Servers } from './servers.ts'
import { Viewer } from './viewer.ts'
import { World } from './world.ts'

/** One seed's run, with all that takes part in it. */
export class Simulation {
  readonly world: World
  readonly chat: ChatService
  readonly servers: Servers
  readonly #viewers = new Map<Ledger, Viewer>()

  constructor(plan: Plan) {
    this.world = new World(plan)
    this.chat = new ChatService(this.world)
    this.servers = new Servers(this.world, this.chat)
  }

  /** For when no fault can have taken them all down. */
  runningServer(): Server {
    const server = this.servers.any()
    if (!server) throw new Error('No server is running.')
    return server
  }

  viewerOf(ledger: Ledger): Viewer {
    const viewer = this.#viewers.get(ledger) ?? new Viewer(ledger.sessionId, this.world.dice.pick([ANN, PAT]))
    this.#viewers.set(ledger, viewer)
    return viewer
  }

  reconnectViewers(): void {
    const { plan, ledgers, tolerate } = this.world
    const server = this.servers.any()
    if (!server || !plan.isReadBack) return
    for (const ledger of ledgers.current)
      if (ledger.log.length > 0) this.viewerOf(ledger).connect(server.runtime).catch(tolerate)
  }
}
