import type { Config } from '../config/index.ts'
import type { Settings } from '../core/settings.ts'
import type { Sentences } from '../extended-core.ts'
import type { Store } from '../stores/store.ts'
import type { Agent } from './agent/agent.ts'
import type { Judges } from './agent/judges.ts'
import type { Clock } from './clock.ts'
import type { Histories } from './history/histories.ts'
import type { Pacer } from './limits/pacer.ts'
import type { Quotas } from './limits/quotas.ts'
import type { Slots } from './limits/slots.ts'
import type { Logger } from './log.ts'
import type { Tokens } from './people/tokens.ts'
import type { Duties } from './plugins/duties.ts'
import type { Plugins } from './plugins/plugins.ts'
import type { Problems } from './plugins/problems.ts'
import type { Broadcaster } from './reading/broadcaster.ts'
import type { LogReader } from './reading/log-reader.ts'
import type { Tally } from './stats.ts'

/** What every part of one runtime shares. */
export interface Environment {
  agent: Agent
  store: Store
  config: Config
  settings: Settings
  sentences: Sentences
  judges: Judges
  /** Stands in when a replaced stop judge fails. */
  localStopJudge: (text: string) => 'stop' | 'redirect' | 'none'
  clock: Clock
  /** 32 random bits. */
  random(): number
  log: Logger
  broadcaster: Broadcaster
  pacer: Pacer
  logs: LogReader
  quotas: Quotas
  histories: Histories
  tokens: Tokens
  duties: Duties
  tally: Tally
  plugins: Plugins
  problems: Problems
  stepSlots: Slots
  summarySlots: Slots
  /** One for each byte of the attachments that running steps were given. */
  inputRoom: Slots
}

/** A random id of lower-case letters and digits, with 31 bits to each word. */
export function randomId({ random }: Pick<Environment, 'random'>, words: number): string {
  let id = ''
  for (let word = 0; word < words; word++) id += (random() >>> 1).toString(36).padStart(6, '0')
  return id
}
