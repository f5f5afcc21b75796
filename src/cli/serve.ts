import { basename } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { destination, pino, stdTimeFunctions } from 'pino'
import { formatDuration } from '../config/duration.ts'
import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import { createRuntime } from '../index.ts'
import type { Agent } from '../runtime/agent.ts'
import { hostOf } from '../runtime/host.ts'
import { type Logger, traceOf } from '../runtime/log.ts'
import { idOfToken } from '../runtime/people/tokens.ts'
import { findConsole } from '../server/console-files.ts'
import { Credentials, isIssuedToken } from '../server/credentials.ts'
import { containStrayErrors, createServer } from '../server/index.ts'
import { listen } from '../server/listen.ts'
import type { Store } from '../stores/store.ts'
import { type AgentFlags, chooseAgent } from './agents.ts'
import { DEFAULT_FILES, type LoadedConfig, loadConfig } from './config-file.ts'
import { DataFolder } from './data-folder.ts'
import { ISSUED_NOT_OWN, replacedOwn, revokedOwn } from './own-token.ts'
import { onShutdown } from './shutdown.ts'
import { type StoreAddress, storeAddress, storeAt } from './stores.ts'

/** What closing the agent, the channels and the store may take, after the grace period. */
const CLOSING_MS = 15_000

export interface ServeFlags extends Omit<AgentFlags, 'dataDir' | 'offLimits'> {
  config?: string
  data?: string
  store?: string
  host?: string
  port?: number
}

/** Runs until a signal asks it to stop. */
export async function serve(flags: ServeFlags): Promise<void> {
  const data = new DataFolder(flags.data)
  const loaded = loadConfig(flags.config)
  const address = storeAddress(flags.store, data)
  const store = await storeAt(address)
  const offLimits = ownFiles(address, loaded)
  const agent = await chooseAgent({ ...flags, dataDir: data.dir, offLimits }, loaded.config, process.env)
  try {
    await start(flags, { ...loaded, data, store, agent })
  } catch (error) {
    await Promise.race([agent.close?.(), sleep(CLOSING_MS)]).catch(() => {})
    throw error
  }
}

/** Merely reading a SQLite file from this process would release the lock on it. A default config has a gate instead. */
function ownFiles(store: StoreAddress, { file }: LoadedConfig): string[] {
  const database = store.kind === 'sqlite' ? ['', '-wal', '-shm', '-journal'].map((end) => store.path + end) : []
  const config = file === undefined || DEFAULT_FILES.includes(basename(file)) ? [] : [file]
  return [...database, ...config]
}

async function start(
  flags: ServeFlags,
  { input, config, data, store, agent }: LoadedConfig & { data: DataFolder; store: Store; agent: Agent },
): Promise<void> {
  const logger = createLogger(config)
  data.create()
  const givenToken = process.env.TURNWISE_TOKEN || undefined
  if (givenToken && isIssuedToken(givenToken)) refuse('invalid_config', ISSUED_NOT_OWN)
  const foundToken = givenToken ?? data.ensureToken()
  Credentials.check(foundToken)

  // The port is claimed first: a start that fails must not have taken up any work.
  const listener = await listen(flags.host ?? config.server.host, flags.port ?? config.server.port)
  const model = {
    ...input.model,
    name: flags.model ?? config.model.name,
    baseUrl: flags.baseUrl ?? config.model.baseUrl,
  }
  const runtime = await createRuntime({ agent, store, config: { ...input, model }, configDir: config.dir, logger })
  const isRevoked = hostOf(runtime).tokens.isKnownRevoked(idOfToken(foundToken))
  const token = isRevoked && !givenToken ? data.replaceToken() : foundToken
  containStrayErrors(runtime)
  const server = createServer({ runtime, token, consoleDir: findConsole() })
  listener.handleWith(server.fetch)
  try {
    data.writeAddress(listener.url)
  } catch (error) {
    // On a full disk the server is still of use: people can read, and are told what is wrong.
    logger.warn(traceOf(error), 'The address could not be written to the data folder.')
  }

  onShutdown(config.server.shutdownGraceMs + CLOSING_MS, logger, async () => {
    logger.info({}, 'Shutting down.')
    data.removeAddress()
    await runtime.close({ grace: formatDuration(config.server.shutdownGraceMs) })
    server.close()
    await listener.close()
  })

  if (isRevoked) console.log(`${givenToken ? revokedOwn('TURNWISE_TOKEN') : replacedOwn(data.tokenFile)}\n`)
  const signIn = isRevoked ? "a named operator's token" : 'TURNWISE_TOKEN'
  const link = givenToken ? `${listener.url}/ (sign in with ${signIn})` : `${listener.url}/#token=${token}`
  console.log(`Turnwise is ready, with the ${agent.name} agent. Open the console:\n\n  ${link}\n`)
}

function createLogger({ server }: Config): Logger {
  const stderr = destination({ dest: 2, sync: true })
  // The log may be on the disk that has just filled up.
  stderr.on('error', () => {})
  return pino(
    {
      level: server.logLevel,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    stderr,
  )
}
