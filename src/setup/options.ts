import type { WorkingFolderOptions } from '../checkpoints/plugin.ts'
import type { ConfigInput } from '../config/index.ts'
import type { Agent } from '../runtime/agent/agent.ts'
import type { Judges } from '../runtime/agent/judges.ts'
import type { Clock } from '../runtime/clock.ts'
import type { Logger } from '../runtime/log.ts'
import type { Store } from '../stores/store.ts'
import type { AddendaOptions } from './addenda.ts'
import type { ChannelOptions } from './channels.ts'

export interface RuntimeOptions extends AddendaOptions, ChannelOptions {
  agent: Agent
  store: Store
  config?: ConfigInput
  /** The folder that the config's paths are relative to. Default: the working folder. */
  configDir?: string
  judges?: Partial<Judges>
  /** The folder that the agent works in, and another in which its checkpoints are kept. */
  checkpoints?: WorkingFolderOptions
  /** Default: nothing is logged. */
  logger?: Logger
  /** For tests: the virtual clock, and a repeatable source of 32 random bits. */
  clock?: Clock
  random?: () => number
}
