import { type Config, createRuntime, type Runtime, type RuntimeOptions } from 'turnwise'
import { type ModelAgentOptions, modelAgent } from 'turnwise/agents/model'
import { sqliteStore } from 'turnwise/sqlite'

const INSTRUCTIONS = `You are somebody's personal assistant, and they write to you from their phone. Keep replies short.
Set a reminder whenever they ask for one, and say when it will come. Remember what will still be true of them next month.`

export interface AssistantOptions extends Pick<RuntimeOptions, 'clock' | 'logger'> {
  model: ModelAgentOptions['model']
  telegram: Config['telegram']
  /** The SQLite file that has the conversation, the reminders and the memory. */
  path: string
  /** Until somebody sets their own with /timezone. Default: this machine's. */
  timeZone?: string
}

export function startAssistant({ model, telegram, path, timeZone, ...rest }: AssistantOptions): Promise<Runtime> {
  return createRuntime({
    // There are no staff behind it to ask, and a conversation that goes on for ever has no verdict.
    agent: modelAgent({ model, instructions: INSTRUCTIONS, asks: false, recommends: false, requestsTakeOver: false }),
    store: sqliteStore(path),
    config: { telegram, timeZone, memory: true, addenda: { enabled: true } },
    ...rest,
  })
}
