import { refuse } from '../core/errors.ts'
import type { Agent } from './agent.ts'
import type { Engine } from './engine.ts'
import { type Following, follow, type Update } from './following.ts'
import type { Tokens } from './people/tokens.ts'
import type { PluginHost } from './plugin.ts'
import type { Runtime } from './runtime.ts'
import { newSession } from './sending.ts'
import type { Stats } from './stats.ts'

/** What the server and the plugins may know of a runtime, and its users don't need. */
export interface RuntimeHost extends PluginHost {
  agent: Agent
  tokens: Tokens
  /** Like `runtime.events`, in runs of whatever is ready. */
  follow(sessionId: string, following: Following): AsyncIterable<Update[]>
  /** Rejects with the cause if a message could not be accepted now. */
  checkReady(): Promise<void>
  stats(): Stats
}

const hosts = new WeakMap<Runtime, RuntimeHost>()

export function hostOf(runtime: Runtime): RuntimeHost {
  return hosts.get(runtime) ?? refuse('invalid_config', 'Expected a runtime from createRuntime.')
}

export function createHost(engine: Engine, runtime: Runtime): RuntimeHost {
  const { env, sessions } = engine
  const { agent, config, store, clock, log, hub, problems, plugins, duties } = env
  const host: RuntimeHost = {
    agent,
    tokens: env.tokens,
    runtime,
    config,
    sentences: env.rules.sentences,
    store,
    clock,
    log,
    state: (sessionId) => engine.state(sessionId),
    dispatch: (sessionId, command) => engine.dispatch(sessionId, command),
    receive: (sessionId, message, by, origin) => engine.receive(sessionId, message, by, origin),
    newSession: (fields) => newSession(env, fields),
    setProblem: (key, message) => problems.set(key, message),
    plugin: (name) => plugins.all.find((plugin) => plugin.name === name),
    lead: (name, duty) => duties.add(name, duty),
    onRecords: (space, listener) => hub.onRecords(space, listener),
    follow: (sessionId, following) => follow(engine, sessionId, following),
    async checkReady() {
      if (sessions.isClosed) refuse('closed', 'The runtime is closing.')
      // A write, since a full disk still reads.
      await store.putRecords([{ space: 'runtime', key: 'ready', value: clock.now() }])
    },
    stats: () => ({ ...env.tally, sessionsInMemory: sessions.size, stepsWaiting: env.stepSlots.waiting }),
  }
  hosts.set(runtime, host)
  return host
}
