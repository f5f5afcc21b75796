import { once } from 'node:events'
import {
  Client,
  type JSONRPCMessage,
  ReadBuffer,
  SdkHttpError,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client'
import type { McpServerConfig } from '../../config/agents.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import { withoutSecrets } from './environment.ts'
import { type ProcessGroup, spawnGroup } from './process-group.ts'

const KEPT_STDERR_CHARS = 500

export interface Surroundings {
  /** Where a server's command starts. Default: the current folder. */
  workdir: string
  /** What `${NAME}` in `env` and `headers` is read from. A command gets it without its secrets. */
  env: NodeJS.ProcessEnv
}

/** One MCP server. A connection that is lost is made again by the next call, and no call is ever repeated. */
export class McpConnection {
  readonly name: string
  readonly config: McpServerConfig
  readonly #surroundings: Surroundings
  #current: { transport: Transport; client: Promise<Client> } | undefined

  constructor(name: string, config: McpServerConfig, surroundings: Surroundings) {
    this.name = name
    this.config = config
    this.#surroundings = surroundings
  }

  async client(): Promise<Client> {
    if (!this.#current) {
      const transport = this.#newTransport()
      this.#current = { transport, client: this.#connect(transport) }
    }
    return this.#current.client
  }

  async close(): Promise<void> {
    await this.#current?.transport.close()
  }

  async #connect(transport: Transport): Promise<Client> {
    const client = new Client({ name: 'turnwise', version: '1' })
    const forget = (): void => {
      if (this.#current?.transport === transport) this.#current = undefined
    }
    client.onclose = forget
    // A server that was restarted no longer knows our session.
    client.onerror = (error) => {
      if (error instanceof SdkHttpError && [400, 404].includes(error.status)) setImmediate(() => void transport.close())
    }
    try {
      await client.connect(transport)
      return client
    } catch (error) {
      forget()
      await transport.close()
      throw new Error(`${causeOf(error)} ${transport instanceof CommandTransport ? transport.stderr : ''}`.trim())
    }
  }

  #newTransport(): Transport {
    const { command = '', args, url, env, headers } = this.config
    if (url) return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: this.#fill(headers) } })
    const options = {
      cwd: this.#surroundings.workdir,
      env: { ...withoutSecrets(this.#surroundings.env), ...this.#fill(env) },
    }
    return new CommandTransport(() => spawnGroup(command, args, options))
  }

  #fill(values: Record<string, string>): Record<string, string> {
    const variable = (_: string, name: string): string =>
      this.#surroundings.env[name] ?? refuse('invalid_config', `the variable ${name} is not set.`)
    return Object.fromEntries(
      Object.entries(values).map(([key, text]) => [key, text.replace(/\$\{(\w+)\}/g, variable)]),
    )
  }
}

/** MCP over a command's input and output. The stock transport would leave its children running when we are killed. */
class CommandTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: JSONRPCMessage) => void
  /** The end of what it has written there, which says why it could not start. */
  stderr = ''
  readonly #spawn: () => ProcessGroup
  readonly #buffer = new ReadBuffer()
  #group: ProcessGroup | undefined

  constructor(spawn: () => ProcessGroup) {
    this.#spawn = spawn
  }

  async start(): Promise<void> {
    this.#group = this.#spawn()
    const { child } = this.#group
    child.stdin.on('error', (error) => this.onerror?.(error))
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk))
    child.stderr.on('data', (chunk: Buffer) => {
      this.stderr = `${this.stderr}${chunk}`.slice(-KEPT_STDERR_CHARS)
    })
    child.once('close', () => this.onclose?.())
    await once(child, 'spawn')
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#group?.child.stdin.write(serializeMessage(message))
  }

  async close(): Promise<void> {
    await this.#group?.end()
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk)
      for (let message = this.#buffer.readMessage(); message; message = this.#buffer.readMessage())
        this.onmessage?.(message)
    } catch {
      // The call that this was to answer must fail, rather than wait for ever.
      void this.close()
    }
  }
}
