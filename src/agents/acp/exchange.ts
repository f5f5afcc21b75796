import type * as acp from '@agentclientprotocol/sdk'
import { z } from 'zod'
import type { AcpSettings } from '../../config/acp.ts'
import { formatDuration } from '../../config/duration.ts'
import type { Message, Usage } from '../../core/vocabulary.ts'
import type { Step } from '../../runtime/agent/agent.ts'
import { usageInput } from '../../runtime/inputs.ts'
import type { AcpConnection, PromptListener } from './connection.ts'
import type { Launch } from './launch.ts'
import { Narrator } from './narrator.ts'
import { messageBlocks } from './prompts.ts'
import { ToolCalls } from './tool-calls.ts'
import type { UnaskedCalls } from './unasked.ts'

const CUT_SHORT = new Map([
  ['max_tokens', 'reached its limit of tokens'],
  ['max_turn_requests', 'reached its limit of model requests'],
  ['refusal', 'refused to go on'],
])

/** Usage is not yet a stable part of the protocol. */
const responseShape = z.object({ stopReason: z.string(), usage: usageInput.optional().catch(undefined) })

interface Parts {
  launch: Launch
  step: Step
  connection: AcpConnection
  settings: AcpSettings
  unasked: UnaskedCalls
  noteHeard(messages: readonly Message[]): void
}

/** One step's talk with the agent: a prompt, any that steer it, and all that comes back. */
export class Exchange implements PromptListener {
  readonly #parts: Parts
  readonly #narrator: Narrator
  readonly #calls: ToolCalls
  readonly #open = new Set<Promise<void>>()
  readonly #usage: Usage = { inputTokens: 0, outputTokens: 0 }
  #silence: NodeJS.Timeout | undefined
  #failure: unknown
  #cancelSent: Promise<void> | undefined
  #cancelled: Promise<void> | undefined

  constructor(parts: Parts) {
    this.#parts = parts
    this.#narrator = new Narrator(parts.step)
    this.#calls = new ToolCalls({ ...parts, gates: parts.settings.gates })
  }

  /** Also after a stop it returns only when the agent is quiet or gone, so that the next prompt finds it ready. */
  async run(prompt: acp.ContentBlock[]): Promise<void> {
    const { step, connection, settings } = this.#parts
    step.signal.throwIfAborted()
    connection.listener = this
    this.#silence = setTimeout(() => this.#onSilence(), settings.silenceTimeMs)
    this.#send(prompt)
    const cancel = (): void => {
      this.#cancelled = this.#cancel()
    }
    step.signal.addEventListener('abort', cancel)
    const stopSteering = settings.steering ? step.onInput(() => this.#steer()) : undefined

    while (this.#open.size > 0) await Promise.all(this.#open)

    stopSteering?.()
    step.signal.removeEventListener('abort', cancel)
    clearTimeout(this.#silence)
    connection.listener = undefined
    this.#calls.close()
    await this.#cancelled
    if (this.#failure !== undefined) throw this.#failure
  }

  update(update: acp.SessionUpdate): void {
    this.#silence?.refresh()
    try {
      if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update')
        this.#calls.update(update)
      this.#narrator.tell(update)
    } catch (error) {
      this.#failure ??= error
      void this.#parts.connection.close()
    }
  }

  async permission(
    request: acp.RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<acp.RequestPermissionOutcome> {
    const outcome = await this.#calls.ask(request, withdrawn)
    // The agent must hear of the stop first, or it would take this for a plain refusal and go on.
    await this.#cancelSent
    this.#silence?.refresh()
    return this.#parts.step.signal.aborted ? { outcome: 'cancelled' } : outcome
  }

  #send(prompt: acp.ContentBlock[]): void {
    const answered = this.#parts.connection
      .prompt(prompt)
      .then((response) => this.#onResponse(response))
      .catch((error: unknown) => {
        this.#failure ??= error
      })
      .finally(() => this.#open.delete(answered))
    this.#open.add(answered)
  }

  #onResponse(response: unknown): void {
    const { launch, step } = this.#parts
    const { name } = launch
    const { stopReason, usage } = responseShape.safeParse(response).data ?? {}
    if (stopReason === undefined) throw new Error(`${name} ended its reply without saying why.`)
    if (usage) {
      this.#usage.inputTokens += usage.inputTokens
      this.#usage.outputTokens += usage.outputTokens
      step.usage(this.#usage)
    }
    if (CUT_SHORT.has(stopReason)) throw new Error(`${name} ${CUT_SHORT.get(stopReason)}.`)
  }

  #steer(): void {
    const { step, connection, noteHeard } = this.#parts
    const messages = this.#open.size > 0 ? step.takeInput() : []
    if (messages.length === 0) return
    this.#send(messageBlocks(messages, step.people, connection.accepts))
    noteHeard(messages)
  }

  async #cancel(): Promise<void> {
    const { connection, settings } = this.#parts
    const hadCommand = this.#calls.isRunningCommand
    this.#cancelSent = connection.cancel()
    await connection.within(settings.cancelTimeMs, 'stop', Promise.all(this.#open))
    // Only ending the process makes sure that nothing of a stopped command lives on.
    if (hadCommand || connection.isClosed) await connection.close()
  }

  /** Waiting at a gate or for a quiet tool is no hang. The step's own limit bounds the latter. */
  #onSilence(): void {
    const { connection, settings } = this.#parts
    if (this.#calls.isBusy) this.#silence?.refresh()
    else void connection.close(`was silent for ${formatDuration(settings.silenceTimeMs)}, so it was ended`)
  }
}
