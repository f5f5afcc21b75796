import { EventEmitter, once } from 'node:events'
import type { RequestPermissionOutcome, RequestPermissionRequest, ToolCallUpdate } from '@agentclientprotocol/sdk'
import type { AcpSettings } from '../../config/acp.ts'
import type { Gate } from '../../core/vocabulary.ts'
import type { Step } from '../../runtime/agent/agent.ts'
import type { AcpConnection } from './connection.ts'
import type { Launch } from './launch.ts'
import { ToolCall } from './tool-call.ts'
import type { UnaskedCalls } from './unasked.ts'

/** Agents announce a call just before they ask about it. This wait keeps it from showing as running at its gate. */
const SHOW_AFTER_MS = 300
/** opencode calls it "in progress" even before it asks, so that alone proves nothing until this long has passed. */
const ASKS_WITHIN_MS = 2000
/** Its request to read may overtake the update that names the file. */
const NAMES_FILE_WITHIN_MS = 2000

interface TrackedCall {
  call: ToolCall
  /** Unset if the agent has not asked about the call. */
  gate?: 'waiting' | 'passed' | 'refused'
  /** That of its latest action, by which a client knows that its activity is the same call. */
  description?: string
  outcome?: PromiseWithResolvers<string>
  /** Withdraws the request that waits at the gate. */
  request?: AbortController
  showTimer?: NodeJS.Timeout
  askTimer?: NodeJS.Timeout
  /** Set once operators have been told that it ran without leave. */
  takeBackAlarm?: () => void
  isShown: boolean
}

interface Parts {
  step: Step
  gates: AcpSettings['gates']
  unasked: UnaskedCalls
  launch: Launch
  connection: AcpConnection
}

/** The tool calls of one step. Those that the agent asks about become actions, and the others activities. */
export class ToolCalls {
  readonly #step: Step
  readonly #gates: AcpSettings['gates']
  readonly #unasked: UnaskedCalls
  readonly #launch: Launch
  readonly #connection: AcpConnection
  readonly #updates = new EventEmitter().setMaxListeners(0)
  readonly #calls = new Map<string, TrackedCall>()
  #count = 0
  #isClosed = false

  constructor({ step, gates, unasked, launch, connection }: Parts) {
    this.#launch = launch
    this.#connection = connection
    this.#step = step
    this.#gates = gates
    this.#unasked = unasked
  }

  /** Whether a call is at its gate or running. */
  get isBusy(): boolean {
    return this.#all.some((tracked) => tracked.gate === 'waiting' || isRunning(tracked))
  }

  get isRunningCommand(): boolean {
    return this.#all.some((tracked) => tracked.call.kind === 'execute' && isRunning(tracked))
  }

  get #all(): TrackedCall[] {
    return [...new Set(this.#calls.values())]
  }

  update(update: ToolCallUpdate & { sessionUpdate: string }): void {
    const status = update.status ?? (update.sessionUpdate === 'tool_call' ? 'pending' : undefined)
    const tracked = this.#merge(update, status === 'pending' || status === 'in_progress')
    const { call, gate, isShown } = tracked
    this.#updates.emit('update')
    if (call.isOver) {
      settle(tracked)
      tracked.request?.abort()
    }
    if (gate === undefined ? call.hasRun : gate !== 'passed' && call.status === 'completed') this.#raiseAlarm(tracked)
    this.#watch(tracked)
    // An action's card has the result, so a gated call needs an activity only for its output on the way.
    const hasNews = gate === undefined ? call.isOver : gate === 'passed' && !call.isOver && call.output !== ''
    if (isShown || hasNews) this.#show(tracked)
    else if (gate === undefined) tracked.showTimer ??= setTimeout(() => this.#show(tracked), SHOW_AFTER_MS)
  }

  async ask(
    { toolCall, options }: RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionOutcome> {
    const tracked = this.#callAskedAbout(toolCall)
    const { call } = tracked
    const choose = (kind: string): RequestPermissionOutcome => {
      const option = options.find((option) => option.kind === kind)
      return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' }
    }
    clearTimeout(tracked.showTimer)
    this.#takeBackAlarm(tracked)
    // One call may ask twice, say for a folder and then for the command. Both actions share its outcome.
    tracked.outcome ??= Promise.withResolvers()
    tracked.request = new AbortController()
    tracked.gate = 'waiting'
    for (const each of this.#all) this.#watch(each)
    const signal = AbortSignal.any([withdrawn, tracked.request.signal])
    if (call.kind === 'read' && this.#launch.asksOnlyForRules) await this.#untilFileIsNamed(call, signal)
    const permit = call.toPermit()
    tracked.description = permit.description
    if (tracked.isShown) this.#show(tracked)
    const mayRun = await this.#step.permit({
      ...permit,
      gate: this.#gateOf(call),
      outcome: tracked.outcome.promise,
      signal,
    })
    // Never "always": the agent would stop asking, and later calls would pass no gate.
    const allowed = choose('allow_once')
    tracked.gate = mayRun && allowed.outcome === 'selected' ? 'passed' : 'refused'
    for (const each of this.#all) this.#watch(each)
    if (tracked.gate === 'passed' && call.kind === 'execute') call.findRefusals = this.#connection.watchRefusals()
    if (tracked.gate === 'passed') return allowed
    if (mayRun)
      tracked.outcome.reject(new Error('The agent offered no way to allow this just once, so it was refused.'))
    return signal.aborted ? { outcome: 'cancelled' } : choose('reject_once')
  }

  /** Seals the calls whose end the agent never reported. */
  close(): void {
    this.#isClosed = true
    for (const tracked of this.#all) {
      const { call, gate, isShown } = tracked
      clearTimeout(tracked.showTimer)
      clearTimeout(tracked.askTimer)
      if (call.isOver) continue
      if (tracked.askTimer && !this.#step.signal.aborted) this.#raiseAlarm(tracked)
      if (gate === undefined || gate === 'passed') call.abandon()
      else call.status = 'failed'
      if (gate === 'passed') settle(tracked)
      if (gate === undefined || isShown) this.#show(tracked)
    }
  }

  #gateOf({ kind, paths }: ToolCall): Gate {
    return this.#launch.asksOnlyForRules?.(kind, paths) ? 'none' : this.#gates[kind]
  }

  /** If it never is, the call needs its kind's gate, and approval where a rule may be about it. */
  async #untilFileIsNamed(call: ToolCall, withdrawn: AbortSignal): Promise<void> {
    const late = new AbortController()
    const timer = setTimeout(() => late.abort(), NAMES_FILE_WITHIN_MS)
    const signal = AbortSignal.any([withdrawn, late.signal])
    while (call.paths.length === 0 && !signal.aborted) await once(this.#updates, 'update', { signal }).catch(() => {})
    clearTimeout(timer)
  }

  /** Cursor asks under another id than that of the call, so an unknown id is matched by what the call is. */
  #callAskedAbout(asked: ToolCallUpdate): TrackedCall {
    const isTheOne = ({ call, gate }: TrackedCall): boolean => gate === undefined && !call.isOver && call.isLike(asked)
    const announced = this.#calls.has(asked.toolCallId) ? undefined : this.#all.find(isTheOne)
    if (announced) this.#calls.set(asked.toolCallId, announced)
    return this.#merge(asked, true)
  }

  #merge(update: ToolCallUpdate, isUnfinished: boolean): TrackedCall {
    const id = update.toolCallId
    const earlier = this.#calls.get(id)
    // Some models use one id for all their calls, and a new call must not get the gate of the last.
    const startsAnew = earlier?.call.isOver && isUnfinished
    const tracked = earlier && !startsAnew ? earlier : { call: new ToolCall(String(++this.#count)), isShown: false }
    this.#calls.set(id, tracked)
    tracked.call.merge(update)
    return tracked
  }

  /** Times a call that is in progress unasked. While one waits at its gate, the agent may keep the next request back. */
  #watch(tracked: TrackedCall): void {
    const isSuspect = !this.#isClosed && tracked.gate === undefined && tracked.call.status === 'in_progress'
    if (isSuspect && !this.#all.some(({ gate }) => gate === 'waiting')) {
      tracked.askTimer ??= setTimeout(() => this.#raiseAlarm(tracked), ASKS_WITHIN_MS)
    } else {
      clearTimeout(tracked.askTimer)
      tracked.askTimer = undefined
    }
  }

  #raiseAlarm(tracked: TrackedCall): void {
    const { call } = tracked
    if (tracked.takeBackAlarm || !call.hasEffects || this.#gates[call.kind] === 'none') return
    tracked.takeBackAlarm = this.#unasked.report(this.#step.sessionId)
    this.#show(tracked)
  }

  #takeBackAlarm(tracked: TrackedCall): void {
    if (!tracked.takeBackAlarm) return
    tracked.takeBackAlarm()
    tracked.takeBackAlarm = undefined
    this.#show(tracked)
  }

  #show(tracked: TrackedCall): void {
    clearTimeout(tracked.showTimer)
    tracked.isShown = true
    const activity = tracked.call.toActivity()
    const title = tracked.takeBackAlarm ? `Without asking: ${activity.title}` : (tracked.description ?? activity.title)
    this.#step.report({ ...activity, title })
  }
}

function settle({ call, outcome }: TrackedCall): void {
  const { fault } = call
  if (fault) outcome?.reject(fault)
  else outcome?.resolve(call.result)
}

const isRunning = ({ call, gate }: TrackedCall): boolean => !call.isOver && (gate === undefined || gate === 'passed')
