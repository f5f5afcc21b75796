import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import { stripVTControlCharacters } from 'node:util'
import type { SandboxRefusal } from '../../sandbox/refusals.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { withoutSecrets } from './environment.ts'
import { spawnGroup } from './process-group.ts'

/** Bash takes a socket for a remote login and would read `.bashrc`, where people export the secrets that we left out. */
const SHELL = existsSync('/bin/bash') ? ['/bin/bash', '--norc'] : ['/bin/sh']
/** Nobody is at this terminal to page through output or to answer a prompt. */
const UNATTENDED = { TERM: 'dumb', NO_COLOR: '1', PAGER: 'cat', GIT_PAGER: 'cat', GIT_TERMINAL_PROMPT: '0' }
const DRAIN_MS = 200
/** A shell exits with 128 and the signal's number if its last program was killed. Git uses 129 for a wrong flag. */
const SIGNALS_BY_EXIT_CODE = new Map(
  (['SIGINT', 'SIGQUIT', 'SIGABRT', 'SIGKILL', 'SIGSEGV', 'SIGTERM'] as const).map((name) => [
    128 + constants.signals[name],
    name,
  ]),
)

/** The signal that an exit code stands for, if any. */
export const signalBehind = (exitCode: number | undefined): string | undefined =>
  SIGNALS_BY_EXIT_CODE.get(exitCode ?? 0)

export interface CommandOptions {
  /** It starts in the sandbox's working folder. */
  sandbox: Sandbox
  outside?: boolean
  /** Default: this process's, without its secrets. */
  env?: NodeJS.ProcessEnv
  signal: AbortSignal
  /** How much of the output to keep: half from its head, and half from its tail. */
  mostChars: number
  onOutput(text: string): void
}

export interface CommandResult {
  /** Null if a signal ended it. */
  exitCode: number | null
  /** Whether it was cut off, so that nobody knows how far it got. */
  wasKilled: boolean
  /** Completes "It …": "exited with code 1", or "was ended by SIGSEGV". */
  ending: string
  /** Standard output and standard error, in the order that they were written. */
  output: string
  refusal: SandboxRefusal
}

/** Runs a shell command to its end. An abort ends its whole process group, and then rejects. */
export async function runCommand(command: string, options: CommandOptions): Promise<CommandResult> {
  const { sandbox, outside, env = withoutSecrets(process.env), signal, mostChars, onOutput } = options
  const cwd = sandbox.workdir
  signal.throwIfAborted()
  if (!existsSync(cwd)) throw new Error(`The working folder ${cwd} does not exist.`)
  const joinStreams = ['-c', 'exec "$@" </dev/null 2>&1', 'sh', ...SHELL, '-c', command]
  const program = { program: '/bin/sh', args: joinStreams, cwd, env: { ...env, ...UNATTENDED } }
  const enclosure = await sandbox.enclose(program, { outside, wantsLifeline: true })
  if (signal.aborted) enclosure.release()
  signal.throwIfAborted()
  const { child, end } = spawnGroup(enclosure)
  const kept = new HeadAndTail(mostChars)
  child.stdin.on('error', () => {}).end()
  // On standard error, only the sandbox itself can say something: why it could not start.
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      const text = stripVTControlCharacters(chunk)
      kept.add(text)
      onOutput(text)
    })
  }
  // A daemon that left the group may hold the output open for ever.
  child.once('exit', async () => {
    await end()
    setTimeout(() => child.stdout.destroy(), DRAIN_MS).unref()
  })
  signal.addEventListener('abort', end)
  try {
    const [exitCode, killedBy] = await new Promise<[number | null, string | null]>((resolve, reject) => {
      child.once('close', (...how) => resolve(how)).once('error', reject)
    })
    // A command that finished in spite of the abort is reported, since the record must say so.
    if (exitCode !== 0) signal.throwIfAborted()
    // What it left behind is known only once all of it is gone.
    if (enclosure.hasLifeline) await end()
    const output = kept.toString()
    const refusal = enclosure.refusalIn(output, exitCode !== 0)
    if (exitCode !== 0 && enclosure.exposed.aborted)
      return { exitCode, wasKilled: true, ending: enclosure.exposed.reason, output, refusal }
    const killer = exitCode === null ? killedBy : signalBehind(exitCode)
    const exit = `exited with code ${exitCode}${killer ? `, as after ${killer}` : ''}`
    const ending = exitCode === null ? `was ended by ${killedBy}` : exit
    return { exitCode, wasKilled: Boolean(killer), ending, output, refusal }
  } finally {
    signal.removeEventListener('abort', end)
  }
}

/** Holds the two ends of a stream of any length. */
class HeadAndTail {
  readonly #halfChars: number
  #head = ''
  #tail = ''
  #totalChars = 0

  constructor(mostChars: number) {
    this.#halfChars = Math.floor(mostChars / 2)
  }

  add(text: string): void {
    const room = this.#halfChars - this.#head.length
    this.#head += text.slice(0, room)
    this.#tail = (this.#tail + text.slice(room)).slice(-this.#halfChars)
    this.#totalChars += text.length
  }

  toString(): string {
    const leftOut = this.#totalChars - this.#head.length - this.#tail.length
    const gap = leftOut > 0 ? `\n[… ${leftOut} characters left out …]\n` : ''
    return (this.#head + gap + this.#tail).toWellFormed()
  }
}
