import type { AgentHost } from '../../runtime/agent/agent.ts'

/** Tells operators that the agent has gone round the gates. That lasts until the server restarts. */
export class UnaskedCalls {
  readonly #name: string
  readonly #host: AgentHost
  /** How many each session has had. The latest comes last. */
  readonly #sessions = new Map<string, { count: number }>()

  constructor(name: string, host: AgentHost) {
    this.#name = name
    this.#host = host
  }

  /** Gives a function that takes it back, for a call that the agent asks about after all. */
  report(sessionId: string): () => void {
    const entry = this.#sessions.get(sessionId) ?? { count: 0 }
    entry.count++
    this.#sessions.delete(sessionId)
    this.#sessions.set(sessionId, entry)
    this.#tell()
    return () => {
      if (--entry.count === 0) this.#sessions.delete(sessionId)
      this.#tell()
    }
  }

  #tell(): void {
    const [sessionId, latest] = [...this.#sessions].at(-1) ?? []
    const others = this.#sessions.size > 1 ? ` and ${this.#sessions.size - 1} more` : ''
    const message = `${this.#name} ran a command or changed a file without asking, in the session "${sessionId}"${others}.`
    this.#host.setProblem(
      'unasked',
      latest ? `${message} Set it to ask in its own settings, and restart the server.` : null,
    )
  }
}
