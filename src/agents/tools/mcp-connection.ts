import { Client, ProtocolError, SdkHttpError, type Transport } from '@modelcontextprotocol/client'
import type { McpServerConfig } from '../../config/agents.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import type { Confinement } from '../../core/vocabulary.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { withoutSecrets } from './environment.ts'
import { CommandTransport, HttpTransport } from './mcp-transports.ts'

export interface McpEnvironment {
  /** Where a server's command starts. Default: the current folder. */
  workdir: string
  /** What `${NAME}` in `env` and `headers` is read from. A command gets it without its secrets. */
  env: NodeJS.ProcessEnv
  sandbox: Sandbox
}

/** One MCP server. A connection that is lost is made again by the next call, and no call is ever repeated. */
export class McpConnection {
  readonly name: string
  readonly config: McpServerConfig
  readonly #environment: McpEnvironment
  #client: Promise<Client> | undefined
  #transport: Transport | undefined

  constructor(name: string, config: McpServerConfig, environment: McpEnvironment) {
    this.name = name
    this.config = config
    this.#environment = environment
  }

  /** None for a server that we don't start. */
  get confinement(): Confinement | undefined {
    if (this.config.url) return undefined
    const confinement = this.#environment.sandbox.confinement()
    return confinement === 'confined' && this.#isUnconfined ? 'keys_hidden' : confinement
  }

  get #isUnconfined(): boolean {
    const { setting } = this.#environment.sandbox
    return setting !== false && setting.unconfinedMcpServers.includes(this.name)
  }

  /** Ends a command that was started before some of the keys were there to hide. The next call starts it again. */
  async dropIfStale(): Promise<void> {
    const transport = this.#transport
    if (!(transport instanceof CommandTransport && transport.isStale)) return
    this.#transport = undefined
    this.#client = undefined
    await transport.close()
  }

  async client(): Promise<Client> {
    await this.dropIfStale()
    this.#client ??= this.#connect().catch((error: unknown) => {
      this.#client = undefined
      const said = this.#transport instanceof CommandTransport ? this.#transport.stderr : ''
      throw new Error(`${causeOf(error)} ${said}`.trim())
    })
    return this.#client
  }

  async close(): Promise<void> {
    await this.#transport?.close()
  }

  /** The older handshake goes first, since some older servers exit or fall silent when they are asked for the newer. */
  async #connect(): Promise<Client> {
    try {
      return await this.#shakeHands('legacy')
    } catch (error) {
      const wasRefused = error instanceof ProtocolError || (error instanceof SdkHttpError && error.status < 500)
      if (!wasRefused) throw error
      return this.#shakeHands('auto')
    }
  }

  async #shakeHands(mode: 'legacy' | 'auto'): Promise<Client> {
    const transport = this.#newTransport()
    this.#transport = transport
    const client = new Client({ name: 'turnwise', version: '1' }, { versionNegotiation: { mode } })
    try {
      await client.connect(transport)
    } catch (error) {
      await transport.close()
      throw error
    }
    client.onclose = () => {
      if (this.#transport === transport) this.#client = undefined
    }
    // A server that was restarted no longer knows our session.
    client.onerror = (error) => {
      if (error instanceof SdkHttpError && [400, 404].includes(error.status)) setImmediate(() => void transport.close())
    }
    return client
  }

  #newTransport(): Transport {
    const { command = '', args, url, env, headers } = this.config
    if (url) return new HttpTransport(new URL(url), { requestInit: { headers: this.#fill(headers) } })
    const { workdir: cwd, sandbox, env: ours } = this.#environment
    const program = { program: command, args, cwd, env: { ...withoutSecrets(ours), ...this.#fill(env) } }
    const options = { outside: this.#isUnconfined, wantsLifeline: true, name: `the MCP server "${this.name}"` }
    return new CommandTransport(() => sandbox.enclose(program, options))
  }

  #fill(values: Record<string, string>): Record<string, string> {
    const variable = (_: string, name: string): string =>
      this.#environment.env[name] ?? refuse('invalid_config', `the variable ${name} is not set.`)
    return Object.fromEntries(
      Object.entries(values).map(([key, text]) => [key, text.replace(/\$\{(\w+)\}/g, variable)]),
    )
  }
}
