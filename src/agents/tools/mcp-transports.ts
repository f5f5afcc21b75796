import { once } from 'node:events'
import {
  INTERNAL_ERROR,
  isJSONRPCRequest,
  type JSONRPCMessage,
  ReadBuffer,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client'
import type { Enclosure } from '../../sandbox/enclosure.ts'
import { type ProcessGroup, spawnGroup } from './process-group.ts'

const KEPT_STDERR_CHARS = 500

/** MCP over a command's input and output. The stock transport would leave its children running when we are killed. */
export class CommandTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: JSONRPCMessage) => void
  /** The end of what it has written there, which says why it could not start. */
  stderr = ''
  readonly #enclose: () => Promise<Enclosure>
  readonly #buffer = new ReadBuffer()
  #enclosure: Enclosure | undefined
  #group: ProcessGroup | undefined
  #isClosed = false

  constructor(enclose: () => Promise<Enclosure>) {
    this.#enclose = enclose
  }

  /** Whether the server has keys by now that the command could reach. */
  get isStale(): boolean {
    return this.#enclosure?.isStale() ?? false
  }

  async start(): Promise<void> {
    this.#enclosure = await this.#enclose()
    this.#group = spawnGroup(this.#enclosure)
    if (this.#isClosed) void this.close()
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
    this.#isClosed = true
    await this.#group?.end()
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk)
    } catch {
      // The call that this was to answer must end, rather than wait for ever.
      return void this.close()
    }
    for (let message = this.#next(); message; message = this.#next()) this.onmessage?.(message)
  }

  #next(): JSONRPCMessage | null {
    for (;;) {
      try {
        return this.#buffer.readMessage()
      } catch {
        // The line was JSON of another kind, such as a line of log. The buffer has dropped it.
      }
    }
  }
}

/** The stock transport leaves a call waiting for ever when the stream that was to bring its answer ends without it. */
export class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options)
    const error = { code: INTERNAL_ERROR, message: 'Connection closed' }
    // The client ignores a second answer to a request.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error })
    return super.send(message, { onRequestStreamEnd, ...options })
  }
}
