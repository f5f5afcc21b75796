import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { stripVTControlCharacters } from 'node:util'
import type { Stream } from '@agentclientprotocol/sdk'
import type { Logger } from '../../runtime/log.ts'
import type { Enclosure } from '../../sandbox/enclosure.ts'
import { type KeeperReport, keep } from './keeper.ts'
import { readMessages } from './wire.ts'

const STDERR_TAIL_CHARS = 1000
const DRAIN_MS = 1000
const MOST_LOGGED_LINES = 20

/** One run of the agent's program, under its keeper. */
export class AgentProcess {
  /** Its readable side fails with the cause when the process ends. */
  readonly stream: Stream
  readonly #keeper: ChildProcessWithoutNullStreams
  readonly #gone: Promise<void>
  #how = 'ended'
  #stderr = ''
  #stray = ''
  #strayCount = 0

  /** It releases the enclosure when all is gone. */
  constructor(name: string, enclosure: Enclosure, log: Logger) {
    const { program, args, cwd, env, exposed, release } = enclosure
    // Detached, so that a signal to our own process group leaves it time to clear up.
    const keeper = spawn(process.execPath, ['--eval', `(${keep})()`, '--', program, ...args], {
      cwd,
      env,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    }) as ChildProcessWithoutNullStreams
    this.#keeper = keeper
    this.#gone = new Promise((resolve) => {
      keeper.on('close', () => resolve())
      keeper.on('error', (error) => {
        this.#how = `could not be started (${error.message})`
        resolve()
      })
    })
    void this.#gone.then(release)
    exposed.addEventListener('abort', () => this.end())
    keeper.on('message', (report: KeeperReport) => {
      if ('ended' in report) this.#how = exposed.reason ?? report.ended
    })
    // A daemon that got away may hold the pipes open.
    keeper.on('exit', () => setTimeout(() => this.#closePipes(), DRAIN_MS).unref())
    // A broken pipe is reported as the exit that caused it.
    keeper.stdin.on('error', () => {})
    keeper.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_TAIL_CHARS)
    })
    const onStray = (line: string): void => {
      this.#stray = line
      if (++this.#strayCount <= MOST_LOGGED_LINES)
        log.warn({ agent: name, line }, 'The agent printed a line that is not the protocol, and it was skipped.')
    }
    this.stream = {
      readable: ReadableStream.from(readMessages(name, this.#output(name), onStray)),
      writable: new WritableStream({ write: (message) => void keeper.stdin.write(`${JSON.stringify(message)}\n`) }),
    }
  }

  /** A sentence to end a cause with, since a program that was started wrongly often says why. Empty if it has not. */
  get lastStray(): string {
    return this.#stray && ` The last line that it printed outside the protocol: ${JSON.stringify(this.#stray)}`
  }

  /** Has the keeper note the commands that run now, so that it can end them even if they lose their parent. */
  noteCommands(): Promise<void> {
    const looked = new Promise<void>((resolve) => {
      this.#keeper.once('message', () => resolve())
      this.#keeper.send('look', () => {})
    })
    return Promise.race([looked, this.#gone])
  }

  /** Resolves when the agent and all that it started are gone. */
  end(): Promise<void> {
    // Not a signal: a keeper that is still starting would die of it, and leave the agent behind.
    this.#keeper.send('end', () => {})
    return this.#gone
  }

  async *#output(name: string): AsyncGenerator<string> {
    try {
      yield* this.#keeper.stdout.setEncoding('utf8')
    } catch {
      // The pipe was closed from here, and the exit says why.
    }
    await this.#gone
    const said = stripVTControlCharacters(this.#stderr).trim()
    throw new Error(`${name} ${this.#how}.${said && ` Its last error output: ${said}`}${this.lastStray}`)
  }

  #closePipes(): void {
    for (const pipe of this.#keeper.stdio) pipe?.destroy()
  }
}
