import type { LanguageModel } from 'ai'
import { addendaKeys } from '../../config/addenda.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import type { Agent, Step, Tool } from '../../runtime/agent.ts'
import { asToolName } from '../tools/tool-name.ts'
import { DEFAULT_ROLE, instructionsFor } from './instructions.ts'
import { ModelStep } from './model-step.ts'
import { ASK, askTool, type OwnTool, RECOMMEND, recommendTool } from './own-tools.ts'
import type { Settings } from './request.ts'
import { offer } from './schemas.ts'

const DEFAULT_HISTORY_TOKENS = 100_000
const DEFAULT_RETRIES = 3

export interface ModelAgentOptions<Inputs = Record<string, unknown>>
  extends Partial<Pick<Agent, 'name' | 'greeting' | 'whileBusy' | 'timeout' | 'close'>> {
  /** Any language model of the AI SDK. */
  model: LanguageModel
  /** Who the agent is and what it does. What it must know about taking turns is added. */
  instructions?: string
  tools?: { [Name in keyof Inputs]: Tool<Inputs[Name]> }
  /** About how many tokens of history a request may carry. Default: 100,000. */
  historyTokens?: number
  /** Passed to each request: `temperature`, `maxOutputTokens`, `maxRetries` (3), `providerOptions` and so on. */
  settings?: Settings
  /** Whether it may send questions to a person who is away. Default: true. */
  asks?: boolean
  /** Whether it may recommend a verdict. Default: true. */
  recommends?: boolean
  /** With addenda on, this follows a reply that ends with a question. Default: that of `addenda.closing`. */
  closing?: string
}

/** An agent that asks a language model what to say and what to propose. */
export function modelAgent<Inputs extends Record<string, unknown>>(options: ModelAgentOptions<Inputs>): Agent {
  const {
    model,
    instructions = DEFAULT_ROLE,
    historyTokens = DEFAULT_HISTORY_TOKENS,
    asks = true,
    recommends = true,
  } = options
  const { name = 'model', greeting, whileBusy, timeout, close } = options
  if (!model) refuse('invalid_config', "The model agent needs a model, such as anthropic('…') from the AI SDK.")
  const tools: Record<string, Tool> = options.tools ?? {}
  const offered = Object.assign({}, ...Object.entries(tools).map(offerOne))
  const settings = { ...options.settings, maxRetries: options.settings?.maxRetries ?? DEFAULT_RETRIES }
  const closing = options.closing ?? addendaKeys.addenda.parse({}).closing

  function ownToolsFor(step: Step): Map<string, OwnTool> {
    const own = new Map<string, OwnTool>()
    if (asks) own.set(ASK, askTool(step))
    if (recommends && step.outcomes.length > 0 && step.purpose !== 'parallel') own.set(RECOMMEND, recommendTool(step))
    return own
  }

  function takeStep(step: Step): Promise<void> {
    const ownTools = ownToolsFor(step)
    return new ModelStep(step, {
      model,
      settings,
      instructions: instructionsFor(instructions, step, Object.keys(tools).length > 0),
      historyTokens,
      closing,
      ownTools,
      offered: { ...offered, ...offer(Object.fromEntries(ownTools)) },
    }).run()
  }

  return { name, greeting, whileBusy, timeout, close, tools, step: takeStep }
}

/** A tool that no provider would take is refused at the start, rather than in every turn. */
function offerOne([name, tool]: [string, Tool]): ReturnType<typeof offer> {
  if (name === ASK || name === RECOMMEND)
    refuse('invalid_config', `The model agent has its own ${name}: rename your tool.`)
  if (name !== asToolName(name))
    refuse('invalid_config', `The tool "${name}" needs a name of at most 64 letters, digits, "_" and "-".`)
  try {
    return offer({ [name]: tool })
  } catch (error) {
    return refuse(
      'invalid_config',
      `The input of the tool "${name}" cannot be written as JSON Schema: ${causeOf(error)}`,
    )
  }
}
