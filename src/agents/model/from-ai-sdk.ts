import type { StandardSchemaV1 } from '@standard-schema/spec'
import {
  asSchema,
  type FlexibleSchema,
  type InferToolInput,
  type Tool as SdkTool,
  type SystemModelMessage,
  type ToolSet,
} from 'ai'
import { causeOf, refuse } from '../../core/errors.ts'
import type { Gate } from '../../core/vocabulary.ts'
import type { Agent, Tool, ToolContext } from '../../runtime/agent/agent.ts'
import { requireNamesAmong } from '../tools/tool-name.ts'
import { type ModelAgentOptions, modelAgent } from './agent.ts'
import type { ModelSettings } from './requests/request.ts'
import { SDK_SCHEMA } from './tools/schemas.ts'

const SETTINGS = [
  'maxOutputTokens',
  'temperature',
  'topP',
  'topK',
  'presencePenalty',
  'frequencyPenalty',
  'stopSequences',
  'seed',
  'reasoning',
  'providerOptions',
  'headers',
  'maxRetries',
  'telemetry',
] as const satisfies (keyof ModelSettings)[]

export interface AiSdkOptions<Tools extends ToolSet>
  extends Omit<ModelAgentOptions, 'tools' | 'settings' | 'instructions'>,
    ModelSettings {
  instructions?: string | SystemModelMessage | SystemModelMessage[]
  tools?: Tools
  activeTools?: readonly (keyof Tools)[]
  toolsContext?: { [Name in keyof Tools]?: unknown }
  toolApproval?: unknown
  /** A tool that is not named here needs approval if it did in the AI SDK, and otherwise gets the undo window. */
  gates?: { [Name in keyof Tools]?: Gate }
  /** The tools that a participant's turn may use. Default: none. */
  participants?: readonly (keyof Tools)[]
  /** What participants read of a call. It completes "I plan to: …". */
  describeForParticipants?: { [Name in keyof Tools]?: Tool<InferToolInput<Tools[Name]>>['describeForParticipants'] }
}

/** Makes an agent of the settings that you give to `ToolLoopAgent` or `streamText`. The runtime takes over the loop. */
export function fromAiSdk<Tools extends ToolSet>(options: AiSdkOptions<Tools>): Agent {
  // The AI SDK takes this too, and an agent that silently lacked its instructions would still seem to work.
  if ('system' in options) refuse('invalid_config', 'system: give it as "instructions".')
  const { instructions, activeTools, toolsContext, toolApproval, gates } = options
  const { participants = [], describeForParticipants } = options
  const names = Object.keys(options.tools ?? {})
  requireNamesAmong(names, Object.keys(gates ?? {}), 'gates')
  requireNamesAmong(names, participants, 'participants')
  requireNamesAmong(names, Object.keys(describeForParticipants ?? {}), 'describeForParticipants')
  const tools: Record<string, Tool> = {}
  for (const [name, tool] of Object.entries<SdkTool>(options.tools ?? {})) {
    const approval = typeof toolApproval === 'function' ? toolApproval : Object(toolApproval)[name]
    const status: unknown = approval?.type ?? approval
    if (status === 'denied' || activeTools?.includes(name) === false) continue
    // A function may decide too late for a gate, so it always means approval.
    const needsApproval = Boolean(tool.needsApproval) || status === 'user-approval' || typeof status === 'function'
    tools[name] = {
      ...toTool(name, tool, toolsContext?.[name]),
      gate: gates?.[name] ?? (needsApproval ? 'approve' : 'undo'),
      participants: participants.includes(name),
      describeForParticipants: describeForParticipants?.[name],
    }
  }
  const texts = [instructions ?? []].flat().map((each) => (typeof each === 'string' ? each : each.content))
  const settings = Object.fromEntries(SETTINGS.map((key) => [key, options[key]]))
  return modelAgent({ ...options, instructions: texts.join('\n\n') || undefined, tools, settings })
}

function toTool(name: string, tool: SdkTool, context: unknown): Tool {
  const { execute, description, toModelOutput } = tool
  if (!execute || tool.type === 'provider')
    refuse(
      'invalid_config',
      `The tool "${name}" is the provider's or has no execute function, so no gate can hold it: leave it out.`,
    )
  return {
    description: typeof description === 'function' ? description({ context }) : description,
    input: toStandardSchema(tool.inputSchema),
    async run(input, { actionId, signal, progress }) {
      const given = await execute(input, { toolCallId: actionId, abortSignal: signal, messages: [], context })
      const output = Symbol.asyncIterator in Object(given) ? await lastOf(given, { signal, progress }) : given
      const forModel = await toModelOutput?.({ toolCallId: actionId, input, output })
      if (!forModel) return output
      if (forModel.type === 'content')
        return forModel.value.map((part) => (part.type === 'text' ? part.text : '[A file.]')).join('\n')
      return 'value' in forModel ? forModel.value : forModel.reason
    },
  }
}

/** A generator's values are progress, and its last is the output. */
async function lastOf(
  values: AsyncIterable<unknown>,
  { signal, progress }: Pick<ToolContext, 'signal' | 'progress'>,
): Promise<unknown> {
  let last: unknown
  for await (last of values) {
    signal.throwIfAborted()
    progress(typeof last === 'string' ? last : JSON.stringify(last))
  }
  return last
}

function toStandardSchema(flexible: FlexibleSchema): StandardSchemaV1 & { [SDK_SCHEMA]: FlexibleSchema } {
  const schema = asSchema(flexible)
  async function validate(value: unknown): Promise<StandardSchemaV1.Result<unknown>> {
    if ('~standard' in flexible) return flexible['~standard'].validate(value)
    const result = (await schema.validate?.(value)) ?? { success: true, value }
    return result.success ? { value: result.value } : { issues: [{ message: causeOf(result.error) }] }
  }
  return { [SDK_SCHEMA]: schema, '~standard': { version: 1, vendor: 'ai', validate } }
}
