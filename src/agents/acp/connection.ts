import * as acp from '@agentclientprotocol/sdk'
import type { AcpSettings } from '../../config/acp.ts'
import { formatDuration } from '../../config/duration.ts'
import { type Logger, traceOf } from '../../runtime/log.ts'
import type { Enclosure } from '../../sandbox/enclosure.ts'
import type { Launch } from './launch.ts'
import { chooseAskingMode, type Modes } from './modes.ts'
import { AgentProcess } from './process.ts'

const AUTH_REQUIRED = -32_000
const HOST = /[\w-]+(?:\.[\w-]+)+/g

const sentencesOf = (text: string): string[] => text.split(/(?<=\.) /)

/** Who hears from the agent while a prompt is open. */
export interface PromptListener {
  update(update: acp.SessionUpdate): void
  permission(request: acp.RequestPermissionRequest, withdrawn: AbortSignal): Promise<acp.RequestPermissionOutcome>
}

/** One process of the agent, with one of its sessions. */
export class AcpConnection {
  /** Without one, updates are dropped and requests are refused. That also skips the replay of a loaded session. */
  listener: PromptListener | undefined
  /** The agent's own id for the session. */
  sessionId = ''
  readonly #launch: Launch
  readonly #settings: AcpSettings
  readonly #log: Logger
  readonly #enclosure: Enclosure
  readonly #process: AgentProcess
  readonly #peer: acp.ClientConnection
  #greeting: acp.InitializeResponse | undefined
  #opened: Promise<void> | undefined

  constructor(launch: Launch, enclosure: Enclosure, settings: AcpSettings, log: Logger) {
    this.#launch = launch
    this.#settings = settings
    this.#log = log
    this.#enclosure = enclosure
    this.#process = new AgentProcess(launch.name, enclosure, log)
    this.#peer = acp
      .client({ name: 'turnwise' })
      .onNotification('session/update', ({ params }) => {
        if (params.sessionId === this.sessionId) this.listener?.update(params.update)
      })
      .onRequest('session/request_permission', async ({ params, signal }) => ({
        outcome: (await this.listener?.permission(params, signal)) ?? { outcome: 'cancelled' },
      }))
      .connect(this.#process.stream)
    void this.#peer.closed.then(() => this.#process.end())
  }

  get isClosed(): boolean {
    return this.#peer.signal.aborted
  }

  /** Whether the server has keys by now that this process could reach. */
  get isStale(): boolean {
    return this.#enclosure.isStale()
  }

  /**
   * Call it as a command starts. It gives what will tell, from that command's output, what the sandbox refused. The
   * sandbox knows hosts only by the process, so one that was refused before counts only if the output names it.
   */
  watchRefusals(): (output: string, hasFailed: boolean) => string {
    const earlier = sentencesOf(this.#enclosure.refusalIn('', false).text)
    return (output, hasFailed) => {
      const isNamed = (sentence: string): boolean =>
        sentence.match(HOST)?.some((host) => output.includes(host)) ?? false
      return sentencesOf(this.#enclosure.refusalIn(output, hasFailed).text)
        .filter((sentence) => !earlier.includes(sentence) || isNamed(sentence))
        .join(' ')
    }
  }

  get accepts(): acp.PromptCapabilities {
    return this.#greeting?.agentCapabilities?.promptCapabilities ?? {}
  }

  /** Takes up the earlier session where the agent can, and else makes a new one. Only the first call does anything. */
  open(earlierId: string | undefined): Promise<void> {
    this.#opened ??= this.#start(earlierId)
    return this.#opened
  }

  prompt(prompt: acp.ContentBlock[]): Promise<acp.PromptResponse> {
    return this.#peer.agent
      .request('session/prompt', { sessionId: this.sessionId, prompt })
      .catch((error: unknown) => Promise.reject(this.#explain(error)))
  }

  async cancel(): Promise<void> {
    await this.#process.noteCommands()
    await this.#peer.agent.notify('session/cancel', { sessionId: this.sessionId }).catch(() => {})
  }

  /** Asks the agent to erase its own record of the session, if it offers that. */
  async erase(): Promise<void> {
    if (!this.#greeting?.agentCapabilities?.sessionCapabilities?.delete) return
    const deleted = this.#peer.agent.request('session/delete', { sessionId: this.sessionId })
    await this.within(this.#settings.startTimeMs, 'delete its session', deleted).catch(() => {})
  }

  /** Ends the process if the work takes longer. That rejects every open request. */
  async within<Result>(limitMs: number, task: string, work: Promise<Result>): Promise<Result> {
    const timer = setTimeout(() => this.close(`did not ${task} within ${formatDuration(limitMs)}`), limitMs)
    return work.finally(() => clearTimeout(timer))
  }

  close(why = 'was closed'): Promise<void> {
    this.#peer.close(new Error(`${this.#launch.name} ${why}.${this.#process.lastStray}`))
    return this.#process.end()
  }

  async #start(earlierId: string | undefined): Promise<void> {
    try {
      await this.within(
        this.#settings.startTimeMs,
        'answer over the Agent Client Protocol',
        this.#shakeHands(earlierId),
      )
    } catch (error) {
      void this.close()
      throw this.#explain(error)
    }
  }

  async #shakeHands(earlierId: string | undefined): Promise<void> {
    const { agent } = this.#peer
    const { name, cwd } = this.#launch
    this.#greeting = await agent.request('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: {},
    })
    const version = this.#greeting?.protocolVersion
    if (version !== acp.PROTOCOL_VERSION) {
      throw new Error(
        `${name} speaks version ${version} of the Agent Client Protocol, and Turnwise speaks version ${acp.PROTOCOL_VERSION}.`,
      )
    }
    const resumed = earlierId === undefined ? undefined : await this.#resume(earlierId)
    const session = resumed ?? (await agent.request('session/new', { cwd, mcpServers: [] }))
    this.sessionId = session?.sessionId
    if (typeof this.sessionId !== 'string') throw new Error(`${name} gave no id for its new session.`)
    if (this.#settings.ownPermissions) return
    await chooseAskingMode(agent, this.sessionId, session).catch((error: unknown) =>
      this.#log.warn({ agent: name, ...traceOf(error) }, 'The agent could not be put in a mode in which it asks.'),
    )
  }

  async #resume(sessionId: string): Promise<(Modes & { sessionId: string }) | undefined> {
    const { loadSession, sessionCapabilities } = this.#greeting?.agentCapabilities ?? {}
    if (!sessionCapabilities?.resume && !loadSession) return undefined
    const method = sessionCapabilities?.resume ? 'session/resume' : 'session/load'
    try {
      return {
        ...(await this.#peer.agent.request(method, { sessionId, cwd: this.#launch.cwd, mcpServers: [] })),
        sessionId,
      }
    } catch (error) {
      if (error instanceof acp.RequestError && error.code !== AUTH_REQUIRED) return undefined
      throw error
    }
  }

  #explain(error: unknown): unknown {
    if (!(error instanceof acp.RequestError)) return error
    const { name } = this.#launch
    const detail = error.data === undefined ? '' : ` ${JSON.stringify(error.data)}`
    const login =
      error.code === AUTH_REQUIRED && /auth/i.test(error.message) ? this.#greeting?.authMethods?.[0] : undefined
    if (login) return new Error(`${name} needs you to log in first: ${login.description ?? login.name}`)
    return new Error(`${name} reported an error: ${error.message}${detail}`)
  }
}
