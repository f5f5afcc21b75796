import { formatDuration } from '../../config/duration.ts'
import { stillCovers } from '../../core/actions/consent.ts'
import { MAY_HAVE_TAKEN_EFFECT } from '../../core/actions/results.ts'
import type { RunRef } from '../../core/actions/runs.ts'
import { unreadBatches } from '../../core/messages/live-input.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Batch } from '../../core/state/messages.ts'
import type { Progress } from '../../core/vocabulary.ts'
import type { WorkOf } from '../../core/work.ts'
import type { Delta } from '../../view/types.ts'
import type { CallContext, ToolContext } from '../agent/agent.ts'
import {
  callContextOf,
  isRuled,
  presentOf,
  type ResolvedCall,
  resolveCall,
  timeLimitOf,
  toolGateOf,
} from '../agent/calls.ts'
import { toOutput } from '../agent/output.ts'
import { outcomeOfError } from '../agent/tool-errors.ts'
import { Inbox } from './inbox.ts'
import { OutputBuffer, Stream } from './output-buffer.ts'
import { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

const LONGEST_PROGRESS = 300

/** Runs an action's tool once. */
export class ToolWorker extends Worker {
  readonly #work: WorkOf<'tool'>
  readonly #ref: RunRef
  /** Only an action's first run takes new input and streams output; parallel runs beside it don't. */
  readonly #isFirstRun: boolean
  readonly #inbox: Inbox
  readonly #buffer: OutputBuffer
  readonly #output: Stream
  #cancelLimit: (() => void) | undefined

  constructor(session: WorkerSession, work: WorkOf<'tool'>) {
    super(session)
    const { action, run } = work
    const ref = { actionId: action.id, run: run.number }
    this.#work = work
    this.#ref = ref
    this.#isFirstRun = action.runs[0] === run
    this.#buffer = new OutputBuffer(session)
    this.#output = new Stream(
      (piece) => ({ type: 'output_delta', actionId: action.id, ...piece }),
      (piece) => ({ type: 'tool_wrote', ...ref, ...piece }),
    )
    this.#inbox = new Inbox(session, this, {
      unread: (state) => this.#unread(state),
      claim: (messageIds) => ({ type: 'tool_took_input', ...ref, messageIds }),
      initial: run.input,
    })
  }

  start(): void {
    void this.#run()
  }

  override observe(): void {
    this.#inbox.observe()
  }

  override flush(): void {
    this.#buffer.flush()
  }

  override streamed(): Delta[] {
    return this.#buffer.streamed()
  }

  override failOnStray(cause: string): void {
    const reason = `Its code threw an error that nothing caught (${cause}). ${MAY_HAVE_TAKEN_EFFECT}`
    this.giveUp({ type: 'tool_returned', ...this.#ref, outcome: { state: 'interrupted', reason } })
  }

  protected override release(): void {
    this.#cancelLimit?.()
    this.#buffer.close()
  }

  async #run(): Promise<void> {
    const { agent, config, plugins } = this.session.env
    const { action } = this.#work
    const { toolTimeMs, toolOutputChars } = config.limits
    try {
      this.#limitTo(toolTimeMs)
      const context = callContextOf(this.session.committed, action.startedBy)
      if (action.previewText !== undefined) context.earlierPreview = action.previewText
      const call = await resolveCall(agent, action.tool, action.args, context)
      const reading = this.#inbox.readInitial()
      if (reading) await reading
      if (plugins.workingFolder && !call.tool.readOnly)
        await plugins.workingFolder.beforeWriting(this.session.committed, action.turnId, this.signal)
      const present = this.#mayHaveChanged(call)
        ? await presentOf(this.session.env, action.tool, action.args, call)
        : undefined
      if (present && !stillCovers(this.session.committed, action, present))
        return this.finish({ type: 'tool_found_change', ...this.#ref, present })
      if (!this.isRunning) return
      this.#limitTo(timeLimitOf(call, action.estimateMs, toolTimeMs))
      const output = toOutput(await call.tool.run(call.args, this.#context(context)), toolOutputChars)
      if (this.#inbox.claiming) await this.#inbox.claiming
      const report = { type: 'tool_returned', ...this.#ref, outcome: { state: 'done', output } } as const
      if (this.isRunning) this.finish(report)
      else this.session.tellLate(report)
    } catch (error) {
      this.finish({ type: 'tool_returned', ...this.#ref, outcome: outcomeOfError(error, toolOutputChars) })
    }
  }

  /** A run for new input goes on with what has begun. Of one that has not waited, only the gate is read again, unless rules bear on it. */
  #mayHaveChanged(call: ResolvedCall): boolean {
    const { action, run } = this.#work
    const hasWaited = action.announcedMs !== null || action.proposedAt !== this.session.committed.updatedAt
    const isForNewInput = !this.#isFirstRun || (run.input.length > 0 && action.cutOffs === 0)
    return (
      !isForNewInput &&
      (hasWaited || isRuled(this.session.env, action.tool, call.tool) || toolGateOf(call) !== action.gate)
    )
  }

  #limitTo(limitMs: number): void {
    this.#cancelLimit?.()
    this.#cancelLimit = this.session.env.clock.after(limitMs, () => {
      const reason = `It did not finish within ${formatDuration(limitMs)}. ${MAY_HAVE_TAKEN_EFFECT}`
      this.giveUp({ type: 'tool_returned', ...this.#ref, outcome: { state: 'interrupted', reason } })
    })
  }

  /** A correction is for the agent, and nothing behind it may overtake it. */
  #unread(state: SessionState): Batch[] {
    if (!this.#isFirstRun || this.#work.action.roundId !== state.turn?.id) return []
    const unread = unreadBatches(state)
    const correction = unread.findIndex(({ route }) => route === 'correction')
    return correction < 0 ? unread : unread.slice(0, correction)
  }

  #context(call: CallContext): ToolContext {
    return {
      ...call,
      actionId: this.#ref.actionId,
      signal: this.signal,
      takeInput: () => this.#inbox.take(),
      onInput: (listener) => this.#inbox.listen(listener),
      progress: (update) => this.#progress(update),
      write: (text) => this.#write(String(text)),
    }
  }

  #progress(update: string | number | Progress): void {
    if (!this.isRunning) return
    const { text, fraction }: Progress =
      typeof update === 'object' ? update : typeof update === 'number' ? { fraction: update } : { text: update }
    const progress = {
      text: text === undefined ? undefined : String(text).slice(0, LONGEST_PROGRESS),
      fraction: fraction !== undefined && Number.isFinite(fraction) ? Math.min(1, Math.max(0, fraction)) : undefined,
    }
    this.#buffer.replace('progress', { type: 'tool_progressed', ...this.#ref, progress })
  }

  /** Past the cap on output, the latest line still shows as progress. */
  #write(text: string): void {
    if (!this.isRunning) return
    const room = this.#isFirstRun ? this.session.env.config.limits.toolOutputChars - this.#output.text.length : 0
    this.#buffer.write(this.#output, text.slice(0, room))
    const lastLine = text.length > room && text.trimEnd().split('\n').at(-1)
    if (lastLine) this.#progress(lastLine)
  }
}
