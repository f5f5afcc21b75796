import { mkdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { questionsFolder } from '../channels/configured.ts'
import { formatDuration } from '../config/duration.ts'
import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import { createRuntime, type RuntimeOptions } from '../index.ts'
import { realPath } from '../paths.ts'
import type { Agent } from '../runtime/agent/agent.ts'
import { traceOf } from '../runtime/log.ts'
import { idOfToken } from '../runtime/people/tokens.ts'
import { hostOf } from '../runtime/plugins/host.ts'
import { keepKeys } from '../sandbox/keys.ts'
import { DEFAULT_CONFIG_FILES, outputFiles } from '../sandbox/known-keys.ts'
import { findConsole } from '../server/console-files.ts'
import { Credentials, isIssuedToken } from '../server/credentials.ts'
import { containStrayErrors, createServer } from '../server/index.ts'
import { listen } from '../server/listen.ts'
import type { Store } from '../stores/store.ts'
import { type AgentFlags, chooseAgent, sandboxOf, withFlags } from './agents.ts'
import { type LoadedConfig, loadConfig } from './config-file.ts'
import { DataFolder } from './data-folder.ts'
import { createLogger } from './logger.ts'
import { ISSUED_NOT_OWN, replacedOwn, revokedOwn } from './own-token.ts'
import { keepServerKeys, openStoreNotice } from './server-keys.ts'
import { onShutdown } from './shutdown.ts'
import { type StoreAddress, storeAddress, storeAt } from './stores.ts'

/** What closing the agent, the channels and the store may take, after the grace period. */
const CLOSING_MS = 15_000

export interface ServeFlags extends AgentFlags {
  config?: string
  data?: string
  store?: string
  host?: string
  port?: number
}

interface Parts {
  data: DataFolder
  address: StoreAddress
  store: Store
  agent: Agent
}

/** Runs until a signal asks it to stop. */
export async function serve(flags: ServeFlags): Promise<void> {
  const given = new DataFolder(flags.data)
  // A command could swap a link on the way for a folder of its own.
  const data = new DataFolder(realPath(given.dir))
  const loaded = loadConfig(flags.config)
  const address = storeAddress(flags.store, data)
  const store = await storeAt(address)
  // Only what exists can be hidden, and MCP servers start with the agent.
  data.create()
  keepServerKeys(address, loaded, { hidden: [given.dir, ...outputFiles()], reserved: DEFAULT_CONFIG_FILES })
  const agent = await chooseAgent(flags, loaded.config, process.env)
  try {
    await start(flags, { ...loaded, data, address, store, agent })
  } catch (error) {
    await Promise.race([agent.close?.(), sleep(CLOSING_MS)]).catch(() => {})
    throw error
  }
}

function checkpointsFor(agent: Agent, config: Config, data: DataFolder): RuntimeOptions['checkpoints'] {
  const workdir = agent.workdir ?? (config.workdir && resolve(config.dir, config.workdir))
  return config.checkpoints && workdir ? { workdir, dir: join(data.dir, 'checkpoints') } : undefined
}

/** Like the data folder, it is made before the agent's `start` and used by its real path. */
async function settleQuestionsFolder(config: Config): Promise<{ dir?: string }> {
  const dir = questionsFolder(config)
  if (dir === undefined) return {}
  // The channel says what is wrong with a folder that cannot be made.
  await mkdir(dir, { recursive: true }).catch(() => {})
  return { dir: realPath(dir) }
}

async function start(
  flags: ServeFlags,
  { input, config, data, address, store, agent }: LoadedConfig & Parts,
): Promise<void> {
  const logger = createLogger(config)
  const givenToken = process.env.TURNWISE_TOKEN || undefined
  if (givenToken && isIssuedToken(givenToken)) refuse('invalid_config', ISSUED_NOT_OWN)
  const foundToken = givenToken ?? data.ensureToken()
  Credentials.check(foundToken)

  // The port is claimed first: a start that fails must not have taken up any work.
  const listener = await listen(flags.host ?? config.server.host, flags.port ?? config.server.port)
  keepKeys({ ports: [Number(new URL(listener.url).port || 80)] })
  const questions = { ...input.questions, ...(await settleQuestionsFolder(config)) }
  const model = {
    ...input.model,
    name: flags.model ?? config.model.name,
    baseUrl: flags.baseUrl ?? config.model.baseUrl,
  }
  const runtime = await createRuntime({
    agent,
    store,
    config: { ...input, model, questions },
    configDir: config.dir,
    checkpoints: checkpointsFor(agent, withFlags(config, flags), data),
    logger,
  })
  const isRevoked = hostOf(runtime).tokens.isKnownRevoked(idOfToken(foundToken))
  const token = isRevoked && !givenToken ? data.replaceToken() : foundToken
  containStrayErrors(runtime)
  const sandbox = sandboxOf(withFlags(config, flags))
  hostOf(runtime).setProblem('store/open', openStoreNotice(address, sandbox) ?? null)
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
  if (sandbox.setAsideNotice) console.log(`${sandbox.setAsideNotice}\n`)
  const signIn = isRevoked ? "a named operator's token" : 'TURNWISE_TOKEN'
  const link = givenToken ? `${listener.url}/ (sign in with ${signIn})` : `${listener.url}/#token=${token}`
  console.log(`Turnwise is ready, with the ${agent.name} agent. Open the console:\n\n  ${link}\n`)
}
