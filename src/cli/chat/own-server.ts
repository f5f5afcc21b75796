import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { sleep } from '../../client/backoff.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import { isIssuedToken } from '../../server/credentials.ts'
import type { ServerFlags } from '../commands/options.ts'
import { DataFolder } from '../data-folder.ts'
import { replacedOwn } from '../own-token.ts'
import { findServer } from '../remote/address.ts'
import { tell } from '../terminal/printable.ts'

const POLL_MS = 50

const PASSED_ON = {
  agent: '--agent',
  model: '--model',
  baseUrl: '--base-url',
  workdir: '--workdir',
  runbook: '--runbook',
  config: '--config',
}

export interface StartOptions extends ServerFlags, Partial<Record<keyof typeof PASSED_ON, string>> {
  /** The command of an ACP agent. */
  command: string[]
}

/** Those of the options that only a new server can honour, as its arguments. */
export function serveFlags(options: StartOptions): string[] {
  return Object.entries(PASSED_ON).flatMap(([name, flag]) => {
    const value = options[name as keyof typeof PASSED_ON]
    return value === undefined ? [] : [flag, value]
  })
}

/**
 * Starts `turnwise serve` on the data folder, and gives the function that stops it.
 * The server also stops when its channel to this process closes, so not even `kill -9` leaves it behind.
 */
export async function startServer(options: StartOptions): Promise<() => Promise<void>> {
  const logPath = join(options.data, 'server.log')
  const data = new DataFolder(options.data)
  data.create()
  const keptToken = data.readToken()
  const log = openLog(logPath)
  const child = spawn(
    process.execPath,
    [...process.execArgv, ...process.argv.slice(1, 2), ...serveArguments(options)],
    {
      stdio: ['ignore', 'ignore', log, 'ipc'],
      env: { ...process.env, TURNWISE_TOKEN: ownToken(options) },
      // Out of this terminal's process group, so that Ctrl+C is ours alone.
      detached: true,
      windowsHide: true,
    },
  )
  closeSync(log)
  const exited = once(child, 'exit')
  while (!findServer(options)) {
    if (child.exitCode !== null || child.signalCode !== null) refuse('closed', whyNotStarted(logPath))
    await sleep(POLL_MS)
  }
  if (keptToken && keptToken !== data.readToken()) tell(replacedOwn(data.tokenFile))
  return async () => {
    child.kill()
    await exited
  }
}

/** The given token, if the server can have it as its own. With an issued one, the person stays who they are. */
export function ownToken({ token }: ServerFlags): string | undefined {
  const given = token || process.env.TURNWISE_TOKEN
  return given && !isIssuedToken(given) ? given : undefined
}

function serveArguments(options: StartOptions): string[] {
  return ['serve', '--port', '0', '--data', options.data, ...serveFlags(options), '--', ...options.command]
}

function openLog(path: string): number {
  try {
    return openSync(path, 'w', 0o600)
  } catch (error) {
    return refuse('invalid_config', `Cannot write ${path} (${causeOf(error)}). Mend that, or choose other --data.`)
  }
}

/** The server's last words, without its log records. */
function whyNotStarted(logPath: string): string {
  const said = readFileSync(logPath, 'utf8')
    .replace(/^\{.*\}$/gm, '')
    .trim()
  return said || `The server did not start. See ${logPath}.`
}
