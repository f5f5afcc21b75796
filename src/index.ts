import type { Runtime } from './runtime/runtime.ts'
import type { RuntimeOptions } from './setup/options.ts'

export type { ConfigInput as Config } from './config/index.ts'
export { type ErrorCode, TurnwiseError } from './core/errors.ts'
export type {
  ActionResult,
  Answer,
  Attachment,
  Gate,
  Json,
  Message,
  Metadata,
  Mode,
  PersonInput as Person,
  Status,
  Strategy,
} from './core/vocabulary.ts'
export type { SessionEvent } from './extended-core.ts'
export {
  type Agent,
  type AgentHost,
  defineAgent,
  type Step,
  type Summarizer,
  type Tool,
  type ToolContext,
} from './runtime/agent/agent.ts'
export type { Judges } from './runtime/agent/judges.ts'
export { ActionFailed, OutcomeUnknown } from './runtime/agent/tool-errors.ts'
export type { Receipt } from './runtime/messages/checking.ts'
export type { Store } from './stores/store.ts'
export type { HistoryEntry } from './view/history.ts'
export type { SessionSummary, SessionView } from './view/types.ts'
export type { Runtime, RuntimeOptions }

/** Opens the store, takes up whatever was left unfinished in it, and gives the runtime. */
export async function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  // Loaded here, so that a module that only defines an agent imports next to nothing.
  const { assemble } = await import('./setup/assemble.ts')
  return assemble(options)
}
