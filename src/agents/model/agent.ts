import type { ToolSet } from 'ai'
import { addendaKeys } from '../../config/addenda.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import { DEFAULT_SENTENCES } from '../../core/sentences.ts'
import { toMs } from '../../core/time.ts'
import type { Agent, Step, Summarizer, Tool } from '../../runtime/agent.ts'
import { tokensIn } from '../../runtime/history-size.ts'
import { asToolName } from '../tools/tool-name.ts'
import { ModelClient, type ModelOptions } from './client.ts'
import type { Head } from './conversation.ts'
import { DEFAULT_ROLE, instructionsFor } from './instructions.ts'
import { ModelStep } from './model-step.ts'
import { ASK, askTool, type OwnTool, RECOMMEND, recommendTool } from './own-tools.ts'
import { offer, printed } from './schemas.ts'
import { summarizerOn } from './summarizer.ts'

export interface ModelAgentOptions<Inputs = Record<string, unknown>>
  extends ModelOptions,
    Partial<Pick<Agent, 'name' | 'greeting' | 'whileBusy' | 'timeout' | 'close'>> {
  /** Who the agent is and what it does. What it must know about taking turns is added. */
  instructions?: string
  tools?: { [Name in keyof Inputs]: Tool<Inputs[Name]> }
  /** Whether it may send questions to a person who is away. Default: true. */
  asks?: boolean
  /** Whether it may recommend a verdict. Default: true. */
  recommends?: boolean
  /** Writes the summary of old turns, such as with a cheaper model. Default: the agent's own model does. */
  summarizer?: Pick<Summarizer, 'write'>
  /** With addenda on, this follows a reply that ends with a question. Default: that of `addenda.closing`. */
  closing?: string
  /** The reply to a message that is more than the model can take. Default: that of `sentences.tooLong`. */
  tooLong?: string
}

/** An agent that asks a language model what to say and what to propose. */
export function modelAgent<Inputs extends Record<string, unknown>>(options: ModelAgentOptions<Inputs>): Agent {
  const { instructions: role = DEFAULT_ROLE, asks = true, recommends = true, tooLong } = options
  const { name = 'model', greeting, whileBusy, timeout, close } = options
  const client = new ModelClient(options)
  const tools: Record<string, Tool> = options.tools ?? {}
  const actionTools: ToolSet = Object.assign({}, ...Object.entries(tools).map(offerOne))
  const closing = options.closing ?? addendaKeys.addenda.parse({}).closing
  /** By the outcomes that may be recommended, which is all that the tools depend on. */
  const offers = new Map<string, { tools: ToolSet; text: string }>()
  let headTokens = 0

  async function takeStep(step: Step): Promise<void> {
    const ownTools = new Map<string, OwnTool>()
    if (asks) ownTools.set(ASK, askTool(step))
    if (recommends && step.outcomes.length > 0) ownTools.set(RECOMMEND, recommendTool(step))
    const offered = offers.get(String(step.outcomes)) ?? (await offerAll(step, ownTools))

    function headFor(takesTools: boolean): Head {
      const hasTools = takesTools && Object.keys(offered.tools).length > 0
      const hasActions = hasTools && Object.keys(tools).length > 0
      const instructions = instructionsFor(role, step, hasActions)
      const text = hasTools ? instructions + offered.text : instructions
      return { instructions, tools: hasTools ? offered.tools : undefined, hasActions, text }
    }
    headTokens = tokensIn(headFor(client.takesTools(toMs(step.now))).text)
    const setup = { client, headFor, ownTools, closing, tooLong: tooLong ?? DEFAULT_SENTENCES.tooLong }
    await new ModelStep(step, setup).run()
  }

  async function offerAll(step: Step, ownTools: Map<string, OwnTool>): Promise<{ tools: ToolSet; text: string }> {
    const own = [...ownTools].map(([name, { description, input }]) => [name, { description, input: input() }])
    const all = { ...actionTools, ...offer(Object.fromEntries(own)) }
    const offered = { tools: all, text: await printed(all) }
    offers.set(String(step.outcomes), offered)
    return offered
  }

  const ownSummarizer = summarizerOn(client, () => headTokens)
  const summarizer: Summarizer = { ...ownSummarizer, write: (job) => (options.summarizer ?? ownSummarizer).write(job) }
  const forget = (sessionId: string): void => client.limits.forget(sessionId)
  return { name, greeting, whileBusy, timeout, close, tools, summarizer, forget, step: takeStep }
}

/** A tool that no provider would take is refused at the start, rather than in every turn. */
function offerOne([name, tool]: [string, Tool]): ToolSet {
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
