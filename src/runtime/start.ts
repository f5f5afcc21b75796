import { randomInt } from 'node:crypto'
import type { Config } from '../config/index.ts'
import { plainWords } from '../core/language/phrases.ts'
import type { Settings } from '../core/settings.ts'
import { DEFAULT_SENTENCES, type Sentences } from '../extended-core.ts'
import type { Store } from '../stores/store.ts'
import type { Agent } from './agent/agent.ts'
import { checkAgent, problemWithRules, traitsOf } from './agent/agent-check.ts'
import { type Judges, onOwnWords } from './agent/judges.ts'
import { type Clock, systemClock } from './clock.ts'
import { Engine } from './engine.ts'
import type { Environment } from './environment.ts'
import { eraseUnfinishedForks } from './forks/copying.ts'
import { Histories } from './history/histories.ts'
import { Pacer } from './limits/pacer.ts'
import { Quotas } from './limits/quotas.ts'
import { Slots } from './limits/slots.ts'
import { type Logger, silentLogger } from './log.ts'
import { Tokens } from './people/tokens.ts'
import { Duties } from './plugins/duties.ts'
import { createHost } from './plugins/host.ts'
import type { Plugin } from './plugins/plugin.ts'
import { Plugins } from './plugins/plugins.ts'
import { Problems } from './plugins/problems.ts'
import { Broadcaster } from './reading/broadcaster.ts'
import { LogReader } from './reading/log-reader.ts'
import { Runtime } from './runtime.ts'
import { pauseIfRestored } from './sessions/restoring.ts'
import { Tally } from './stats.ts'
import { nextTimeMs } from './wakes/wake-times.ts'
import { unattributed } from './workers/attribution.ts'

/** Summaries have slots of their own, so that no step waits for one. */
const SUMMARIES_AT_ONCE = 16
/** More than one participant can have, so that others' steps still start. */
const FULL_INPUTS_AT_ONCE = 3

export interface Parts {
  agent: Agent
  store: Store
  config: Config
  judges: Judges
  localStopJudge: Environment['localStopJudge']
  /** Without it, only the stop phrases are bare stops. */
  isBareStop?: Settings['isBareStop']
  plugins: Plugin[]
  clock?: Clock
  random?: () => number
  logger?: Logger
}

/** Opens the store, starts the plugins, and takes up whatever was left unfinished. */
export async function startRuntime(parts: Parts): Promise<Runtime> {
  checkAgent(parts.agent)
  const env = environmentOf(parts)
  const engine = new Engine(env)
  const runtime = new Runtime(engine)
  const host = createHost(engine, runtime, parts.plugins)
  await engine.start(async () => {
    await env.tokens.start()
    await eraseUnfinishedForks(env)
    await pauseIfRestored(engine)
    await env.agent.start?.({ log: env.log, setProblem: (key, message) => env.problems.set(`agent/${key}`, message) })
    env.problems.set('rules', problemWithRules(env.agent, env.config))
    for (const plugin of parts.plugins) await plugin.start?.(host)
  })
  for (const plugin of parts.plugins) plugin.started?.()
  return runtime
}

function environmentOf(parts: Parts): Environment {
  const { agent, store, config, judges, localStopJudge, logger: log = silentLogger } = parts
  const clock = unattributed(parts.clock ?? systemClock)
  const broadcaster = new Broadcaster()
  const pacer = new Pacer(clock)
  const logs = new LogReader(store, pacer)
  const sentences = sentencesOf(config)
  return {
    agent,
    store,
    config,
    settings: settingsOf(parts, sentences, log),
    sentences,
    judges: {
      stop: onOwnWords((text) => judges.stop(text), sentences),
      relation: (plan, reply) => judges.relation(plan, reply),
      pause: (messages) => judges.pause(messages),
    },
    localStopJudge: onOwnWords(localStopJudge, sentences),
    clock,
    random: parts.random ?? (() => randomInt(2 ** 32)),
    log,
    broadcaster,
    pacer,
    logs,
    quotas: new Quotas(store, clock, config.limits),
    tokens: new Tokens(store, clock, broadcaster),
    histories: new Histories(logs),
    duties: new Duties(log, !store.cluster),
    tally: new Tally(),
    plugins: new Plugins(parts.plugins, log),
    problems: new Problems(clock, log),
    stepSlots: new Slots(config.limits.concurrentSteps),
    summarySlots: new Slots(SUMMARIES_AT_ONCE),
    inputRoom: new Slots(FULL_INPUTS_AT_ONCE * config.limits.undeliveredBytes),
  }
}

function sentencesOf(config: Config): Sentences {
  const replaced = Object.entries({ ...config.sentences, undo: config.undo.template ?? config.sentences.undo })
  return { ...DEFAULT_SENTENCES, ...Object.fromEntries(replaced.filter(([, text]) => text !== undefined)) }
}

function settingsOf({ config, agent, isBareStop = () => false }: Parts, sentences: Sentences, log: Logger): Settings {
  return {
    batch: config.batch,
    undoWindowMs: config.undo.windowMs,
    stopPhrases: new Set(config.stop.phrases.map(plainWords)),
    isBareStop,
    nextTimeMs,
    whileBusy: config.whileBusy,
    limits: config.limits,
    budgets: config.budgets,
    recoveryAttempts: config.recovery.attempts,
    outcomes: config.verdicts.outcomes,
    sentences,
    agent: traitsOf(agent, log),
  }
}
