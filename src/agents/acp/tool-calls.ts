import type { RequestPermissionOutcome, RequestPermissionRequest, ToolCallUpdate } from '@agentclientprotocol/sdk'
import type { AcpSettings } from '../../config/acp.ts'
import type { Step } from '../../runtime/agent.ts'
import { ToolCall } from './tool-call.ts'

/** Agents announce a call just before they ask about it. This wait keeps it from showing as running at its gate. */
const SHOW_AFTER_MS = 300

interface Entry {
  call: ToolCall
  /** Unset if the agent has not asked about the call. */
  gate?: 'waiting' | 'passed' | 'refused'
  outcome?: PromiseWithResolvers<string>
  showTimer?: NodeJS.Timeout
  isShown: boolean
}

/** The tool calls of one step. Those that the agent asks about become actions, and the others activities. */
export class ToolCalls {
  readonly #step: Step
  readonly #gates: AcpSettings['gates']
  readonly #entries = new Map<string, Entry>()
  #count = 0

  constructor(step: Step, gates: AcpSettings['gates']) {
    this.#step = step
    this.#gates = gates
  }

  /** Whether a call is at its gate or running. */
  get isBusy(): boolean {
    return [...this.#entries.values()].some((entry) => entry.gate === 'waiting' || isRunning(entry))
  }

  get isRunningCommand(): boolean {
    return [...this.#entries.values()].some((entry) => entry.call.kind === 'execute' && isRunning(entry))
  }

  update(update: ToolCallUpdate & { sessionUpdate: string }): void {
    const status = update.status ?? (update.sessionUpdate === 'tool_call' ? 'pending' : undefined)
    const entry = this.#merge(update, status === 'pending' || status === 'in_progress')
    const { call, gate, outcome, isShown } = entry
    if (call.status === 'completed') outcome?.resolve(call.output)
    if (call.status === 'failed') outcome?.reject(new Error(call.output || 'The agent reported that it failed.'))
    // An action's card has the result, so a gated call needs an activity only for its output on the way.
    const hasNews = gate === undefined ? call.isOver : gate === 'passed' && !call.isOver && call.output !== ''
    if (isShown || hasNews) this.#show(entry)
    else if (gate === undefined) entry.showTimer ??= setTimeout(() => this.#show(entry), SHOW_AFTER_MS)
  }

  async ask({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionOutcome> {
    const entry = this.#merge(toolCall, true)
    const { call } = entry
    const choose = (kind: string): RequestPermissionOutcome => {
      const option = options.find((option) => option.kind === kind)
      return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' }
    }
    clearTimeout(entry.showTimer)
    // One call may ask twice, say for a folder and then for the command. Both actions share its outcome.
    entry.outcome ??= Promise.withResolvers()
    entry.gate = 'waiting'
    const mayRun = await this.#step.permit({
      ...call.toPermit(),
      gate: this.#gates[call.kind],
      outcome: entry.outcome.promise,
    })
    // Never "always": the agent would stop asking, and later calls would pass no gate.
    const allowed = choose('allow_once')
    entry.gate = mayRun && allowed.outcome === 'selected' ? 'passed' : 'refused'
    if (entry.gate === 'passed') return allowed
    if (mayRun) entry.outcome.reject(new Error('The agent offered no way to allow this just once, so it was refused.'))
    return choose('reject_once')
  }

  /** Seals the activities whose end the agent never reported. */
  close(state: 'done' | 'failed'): void {
    for (const { call, gate, showTimer, isShown } of this.#entries.values()) {
      clearTimeout(showTimer)
      if (call.isOver || (gate !== undefined && !isShown)) continue
      this.#step.report({ ...call.toActivity(), state: gate === undefined || gate === 'passed' ? state : 'failed' })
    }
  }

  #merge(update: ToolCallUpdate, isUnfinished: boolean): Entry {
    const id = update.toolCallId
    const earlier = this.#entries.get(id)
    // Some models use one id for all their calls, and a new call must not get the gate of the last.
    const startsAnew = earlier?.call.isOver && isUnfinished
    const entry = earlier && !startsAnew ? earlier : { call: new ToolCall(String(++this.#count)), isShown: false }
    this.#entries.set(id, entry)
    entry.call.merge(update)
    return entry
  }

  #show(entry: Entry): void {
    clearTimeout(entry.showTimer)
    entry.isShown = true
    this.#step.report(entry.call.toActivity())
  }
}

const isRunning = ({ call, gate }: Entry): boolean => !call.isOver && (gate === undefined || gate === 'passed')
