import type { ToolSet } from 'ai'
import { addendaKeys } from '../../config/addenda.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import { toMs } from '../../core/time.ts'
import { DEFAULT_SENTENCES } from '../../extended-core.ts'
import type { Agent, Step, Summarizer, Tool } from '../../runtime/agent/agent.ts'
import { tokensIn } from '../../runtime/history/history-size.ts'
import { hasParticipants, isParticipantsCall } from '../audience.ts'
import { asToolName } from '../tools/tool-name.ts'
import { consultOn } from './consult.ts'
import { ModelStep } from './model-step.ts'
import type { RequestStart } from './prompt/context.ts'
import { DEFAULT_ROLE, instructionsFor } from './prompt/instructions.ts'
import { ModelClient, type ModelOptions } from './requests/client.ts'
import { summarizerOn } from './summary/summarizer.ts'
import type { OwnTool } from './tools/own-tool.ts'
import { OWN_TOOLS, ownToolsFor } from './tools/own-tools.ts'
import { closedUnlessDeclared, withOnlyCallsOf } from './tools/participants-tools.ts'
import { offer, printed } from './tools/schemas.ts'

export interface ModelAgentOptions<Inputs = Record<string, unknown>>
  extends ModelOptions,
    Partial<
      Pick<Agent, 'name' | 'greeting' | 'greetingForParticipants' | 'whileBusy' | 'timeout' | 'start' | 'close'>
    > {
  /** Who the agent is and what it does. What it must know about taking turns is added. */
  instructions?: string
  /** A participant's turn has only those with `participants: true`. */
  tools?: { [Name in keyof Inputs]: Tool<Inputs[Name]> }
  /** Whether it may send questions to a person who is away. Default: true. */
  asks?: boolean
  /** Whether it may recommend a verdict. Default: true. */
  recommends?: boolean
  /** Whether it may set, list, move and cancel reminders. Default: true. */
  reminds?: boolean
  /** Whether it may ask, in a participant's turn, for an operator to take over. Default: true. */
  requestsTakeOver?: boolean
  /** Writes the summary of old turns, such as with a cheaper model. Default: the agent's own model does. */
  summarizer?: Pick<Summarizer, 'write'>
  /** With addenda on, this follows a reply that ends with a question. Default: that of `addenda.closing`. */
  closing?: string
  /** The reply to a message that is more than the model can take. Default: that of `sentences.tooLong`. */
  tooLong?: string
}

interface Offer {
  tools: ToolSet
  /** As they are sent. */
  text: string
}

/** An agent that asks a language model what to say and what to propose. */
export function modelAgent<Inputs extends Record<string, unknown>>(options: ModelAgentOptions<Inputs>): Agent {
  const { instructions: role = DEFAULT_ROLE, tooLong = DEFAULT_SENTENCES.tooLong } = options
  const { name = 'model', greeting, greetingForParticipants, whileBusy, timeout, start, close } = options
  const client = new ModelClient(options)
  const given = Object.entries<Tool>(options.tools ?? {})
  const tools = Object.fromEntries(given.map(([name, tool]) => [name, closedUnlessDeclared(tool)]))
  const actionTools: ToolSet = Object.assign({}, ...given.map(offerOne))
  const participantsTools = new Set(given.flatMap(([name, { participants }]) => (participants ? [name] : [])))
  const closing = options.closing ?? addendaKeys.addenda.parse({}).closing
  /** By all that they depend on, none of which changes from one step of a turn to the next. */
  const offers = new Map<string, Offer>()
  let headTokens = 0

  async function takeStep(step: Step): Promise<void> {
    const onlyTools = isParticipantsCall(step) ? participantsTools : undefined
    const canPropose = (onlyTools?.size ?? given.length) > 0
    const ownTools = ownToolsFor(step, { ...options, canPropose })
    const key = JSON.stringify([step.outcomes, isParticipantsCall(step), hasParticipants(step.people), ownTools.size])
    const offered = offers.get(key) ?? (await offerAll(ownTools, onlyTools))
    offers.set(key, offered)

    function headFor(takesTools: boolean): RequestStart {
      const hasTools = takesTools && Object.keys(offered.tools).length > 0
      const hasActions = hasTools && canPropose
      const instructions = instructionsFor(role, step, hasActions)
      const text = hasTools ? instructions + offered.text : instructions
      return { instructions, tools: hasTools ? offered.tools : undefined, hasActions, text }
    }
    headTokens = tokensIn(headFor(client.takesTools(toMs(step.now))).text)
    await new ModelStep(step, { client, headFor, ownTools, onlyTools, closing, tooLong }).run()
  }

  async function offerAll(ownTools: Map<string, OwnTool>, only: ReadonlySet<string> | undefined): Promise<Offer> {
    const actions = Object.entries(actionTools).filter(([name]) => only?.has(name) ?? true)
    const own = [...ownTools].map(([name, { description, input }]) => [name, { description, input: input() }])
    const all = { ...Object.fromEntries(actions), ...offer(Object.fromEntries(own)) }
    return { tools: all, text: await printed(all) }
  }

  const ownSummarizer = summarizerOn(client, () => headTokens)
  const summarizer: Summarizer = {
    ...ownSummarizer,
    write(job) {
      // One summary serves everybody's turns.
      const history = hasParticipants(job.people) ? withOnlyCallsOf(participantsTools, job.history) : job.history
      return (options.summarizer ?? ownSummarizer).write({ ...job, history })
    },
  }
  const forget = (sessionId: string): void => client.limits.forget(sessionId)
  return {
    name,
    greeting,
    greetingForParticipants,
    whileBusy,
    timeout,
    start,
    close,
    tools,
    summarizer,
    consult: consultOn(client),
    forget,
    step: takeStep,
  }
}

/** A tool that no provider would take is refused at the start, rather than in every turn. */
function offerOne([name, tool]: [string, Tool]): ToolSet {
  if (OWN_TOOLS.includes(name)) refuse('invalid_config', `The model agent has its own ${name}: rename your tool.`)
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
