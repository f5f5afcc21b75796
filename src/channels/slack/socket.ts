import type { SocketModeClient } from '@slack/socket-mode'
import type { SlackConfig } from '../../config/slack.ts'
import { causeOf } from '../../core/errors.ts'
import { present } from '../../core/invariants.ts'
import { importOptional } from '../../optional.ts'
import type { ChannelContext } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { unlessAborted } from '../waiting.ts'
import { clientOptions, SILENT } from './api.ts'
import type { Deliver } from './deliveries.ts'
import { failureOf } from './failures.ts'
import type { History } from './history.ts'

const CONNECT_TIME_MS = 30_000
/** Slack closes a connection this long after its warning. */
const RETIRING_MS = 10_000
/** The library's 5 s would take a busy moment for a dead connection. */
const PONG_TIME_MS = 15_000

type SocketMode = typeof import('@slack/socket-mode')

export const loadSocketMode = (): Promise<SocketMode> =>
  importOptional('@slack/socket-mode', () => import('@slack/socket-mode'), "Slack's Socket Mode")

interface Connection {
  client: SocketModeClient
  isOpen: boolean
  /** Resolves if Slack wants it replaced, and rejects if it ends otherwise. */
  due: Promise<void>
}

interface Parts {
  config: SlackConfig
  context: ChannelContext
  history: History
  deliver: Deliver
}

/**
 * Socket Mode. The library's own reconnecting is off: it would not say that events were missed, and a failure in it is
 * an unhandled rejection.
 */
export class Socket {
  /** Settles with the latest attempt to connect. */
  connecting: Promise<unknown> = Promise.resolve()
  readonly #library: SocketMode
  readonly #parts: Parts
  readonly #connections = new Set<Connection>()

  constructor(library: SocketMode, parts: Parts) {
    this.#library = library
    this.#parts = parts
  }

  get isOpen(): boolean {
    return [...this.#connections].some(({ isOpen }) => isOpen)
  }

  /** Runs `meanwhile` from when it is connected. It throws if the connection is lost. */
  async listen(leading: AbortSignal, meanwhile: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { history, context } = this.#parts
    const over = new AbortController()
    const signal = AbortSignal.any([leading, over.signal])
    let running: Promise<void> | undefined
    try {
      for (let previous: Connection | undefined; ; ) {
        const connecting = this.#connect(signal)
        this.connecting = connecting.catch(() => {})
        const connection = await connecting
        context.setProblem('listen', null)
        if (previous && !previous.isOpen) {
          history.fallBehind()
          history.wake()
        }
        const retired = previous
        if (retired) setTimeout(() => this.#close(retired), RETIRING_MS).unref()
        running ??= meanwhile(signal)
        await unlessAborted(connection.due, signal)
        previous = connection
      }
    } catch (error) {
      if (!leading.aborted) throw error
    } finally {
      over.abort()
      await Promise.all([running, ...[...this.#connections].map((connection) => this.#close(connection))])
    }
  }

  async #connect(signal: AbortSignal): Promise<Connection> {
    const { config } = this.#parts
    const due = Promise.withResolvers<void>()
    // The library would close at Slack's warning, before there is a replacement.
    class Client extends this.#library.SocketModeClient {
      protected override async onWebSocketMessage(
        ...frame: Parameters<SocketModeClient['onWebSocketMessage']>
      ): Promise<void> {
        const reason = reasonToDisconnect(frame[0])
        if (reason === 'warning' || reason === 'refresh_requested') return due.resolve()
        if (reason === 'link_disabled') due.reject(new ChannelError("Socket Mode is turned off in the app's settings."))
        return super.onWebSocketMessage(...frame)
      }
    }
    const client = new Client({
      appToken: present(config.appToken, 'the appToken of Socket Mode'),
      autoReconnectEnabled: false,
      clientPingTimeout: PONG_TIME_MS,
      logger: SILENT,
      clientOptions: clientOptions(config, signal),
    })
    const connection = { client, isOpen: false, due: due.promise }
    this.#connections.add(connection)
    due.promise.catch(() => {})
    client.on('disconnected', () => {
      connection.isOpen = false
      due.reject(new ChannelError('The connection to Slack was lost.'))
    })
    client.on('slack_event', ({ body, ack }) => this.#take(body, ack))
    await unlessAborted(client.start(), AbortSignal.any([signal, AbortSignal.timeout(CONNECT_TIME_MS)])).catch(
      (error: unknown) => Promise.reject(failureOf('apps.connections.open', error)),
    )
    connection.isOpen = true
    return connection
  }

  /** An envelope that is not acknowledged comes again. */
  #take(payload: unknown, ack: (answer?: object) => Promise<void>): void {
    const { deliver, context } = this.#parts
    deliver(payload).then(
      (answer) => {
        context.setProblem('events', null)
        return ack(answer).catch(() => {})
      },
      (error: unknown) => context.setProblem('events', `An event from Slack could not be taken. ${causeOf(error)}`),
    )
  }

  async #close(connection: Connection): Promise<void> {
    if (this.#connections.delete(connection)) await connection.client.disconnect()
  }
}

function reasonToDisconnect(frame: unknown): unknown {
  try {
    const { type, reason } = JSON.parse(String(frame))
    return type === 'disconnect' ? reason : undefined
  } catch {
    return undefined
  }
}
