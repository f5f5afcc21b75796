import { refuse } from '../../core/errors.ts'
import { isGentleStop, isStopPhrase } from '../../core/language/phrases.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { SessionView } from '../../view/types.ts'
import type { Agent } from '../agent/agent.ts'
import type { Engine } from '../engine.ts'
import { messageInput, type PageInput, pageInput, parseInput } from '../inputs.ts'
import { entitled } from '../people/person.ts'
import type { Tokens } from '../people/tokens.ts'
import { type Following, follow, type Update } from '../reading/following.ts'
import { readView } from '../reading/reading.ts'
import type { Runtime } from '../runtime.ts'
import { newSession } from '../sessions/new-session.ts'
import type { Stats } from '../stats.ts'
import type { Plugin, PluginHost } from './plugin.ts'
import type { Problems } from './problems.ts'

/** What the server and the plugins may know of a runtime, and its users don't need. */
export interface RuntimeHost extends PluginHost {
  agent: Agent
  tokens: Tokens
  problems: Problems
  /** Like `runtime.view`, with fewer turns past `mostBytes`, which by default is `limits.pageBytes`. */
  page(sessionId: string, page: PageInput, by: Person, mostBytes?: number): Promise<SessionView>
  /** Like `runtime.events`, in runs of whatever is ready. */
  follow(sessionId: string, following: Following): AsyncIterable<Update[]>
  /** If this message is a stop phrase, a function that stops as it would. */
  stopIn(message: unknown): ((sessionId: string, by: Person) => Promise<void>) | undefined
  /** Rejects with the cause if a message could not be accepted now. */
  checkReady(): Promise<void>
  stats(): Stats
}

const hosts = new WeakMap<Runtime, RuntimeHost>()

export function hostOf(runtime: Runtime): RuntimeHost {
  return hosts.get(runtime) ?? refuse('invalid_config', 'Expected a runtime from createRuntime.')
}

export function createHost(engine: Engine, runtime: Runtime, plugins: readonly Plugin[]): RuntimeHost {
  const { env, sessions } = engine
  const { agent, config, store, clock, log, broadcaster, problems, duties } = env
  const host: RuntimeHost = {
    agent,
    tokens: env.tokens,
    runtime,
    config,
    sentences: env.sentences,
    store,
    logs: env.logs,
    pacer: env.pacer,
    problems,
    clock,
    log,
    state: (sessionId) => engine.state(sessionId),
    dispatch: (sessionId, command) => engine.dispatch(sessionId, command),
    receive: (sessionId, message, by, origin) => engine.receive(sessionId, message, by, origin),
    newSession: (fields) => newSession(env, fields),
    setProblem: (key, message, level) => problems.set(key, message, level),
    plugin: (name) => plugins.find((plugin) => plugin.name === name),
    lead: (name, duty) => duties.add(name, duty),
    onRecords: (space, listener) => broadcaster.onRecords(space, listener),
    follow: (sessionId, following) => follow(engine, sessionId, following),
    async page(sessionId, page, by, mostBytes = config.limits.pageBytes) {
      const range = { ...parseInput(pageInput, page), mostBytes }
      const reader = entitled(by, 'read')
      return engine.use(sessionId, ({ committed }) => readView(env.logs, committed, range, reader))
    },
    stopIn(message) {
      const { text = '', internal } = messageInput.safeParse(message).data ?? {}
      if (internal || !isStopPhrase(text, env.settings.stopPhrases)) return undefined
      return async (sessionId, by) =>
        void (await engine.dispatch(sessionId, { type: 'stop', by, gentle: isGentleStop(text) }))
    },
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
