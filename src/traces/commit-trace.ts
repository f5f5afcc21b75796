import type { SessionState } from '../core/state/index.ts'
import { runKey, type Work, workOf } from '../core/work.ts'
import type { Agent } from '../runtime/agent/agent.ts'
import type { Commit } from '../runtime/plugins/hooks.ts'
import { type LiveSpans, OpenSpans } from './open-spans.ts'
import type { Attributes, OpenSpan, SpanRef } from './spans.ts'
import { isWaitingForPerson, type TurnTime, withWaiting } from './turn-time.ts'

/** What is kept of a session's traces between commits. */
export type TraceRecord = {
  /** By the id of the turn, action or question that each is about, or by the key of its work. */
  spans: Record<string, OpenSpan>
  /** For input that the agent has yet to get: the span that sent the message, or that waited for the answer. */
  origins: Record<string, SpanRef>
  time: TurnTime | null
}

export const NO_TRACE: TraceRecord = { spans: {}, origins: {}, time: null }

export interface Surroundings {
  agent: Pick<Agent, 'name' | 'tools'>
  /** The span that was active where this message was sent. */
  senderOf(messageId: string): SpanRef | undefined
}

export type Wait = 'batch' | 'undo_window' | 'approval' | 'question' | 'pause' | 'person' | 'take_over'

export const gateKey = (actionId: string): string => `gate/${actionId}`

const FAILURES = new Set(['failed', 'interrupted', 'cut_off'])

/** The id of a chat app's session can hold a person's account or number, so its random salt stands in for it. */
export const conversationIdOf = ({ id, salt, channel }: SessionState): string => (channel ? salt : id)

/** The keys of all that can have an open span in this state. */
function openKeysOf(state: SessionState, work: readonly Work[]): Set<string> {
  const keys = new Set(work.map(({ key }) => key))
  if (state.turn) keys.add(state.turn.id)
  for (const { id, runs } of state.actions) {
    keys.add(id).add(gateKey(id))
    for (const run of runs) keys.add(runKey(id, run.number))
  }
  for (const { id } of state.questions) keys.add(id)
  if (state.paused) keys.add('pause')
  if (state.takeOverRequest) keys.add('person')
  if (state.takenOver) keys.add('take_over')
  return keys
}

const undeliveredIdsOf = ({ batches, answers }: SessionState): Set<string> =>
  new Set([
    ...batches.flatMap(({ messages }) => messages.map(({ id }) => id)),
    ...answers.map(({ answer }) => answer.questionId),
  ])

/** A session's traces while one commit's events are being applied to them. */
export class CommitTrace {
  readonly commit: Commit
  readonly surroundings: Surroundings
  readonly spans: OpenSpans
  /** The span of the live turn, or else of the turn that this commit has ended. */
  turn: SpanRef | undefined
  time: TurnTime | null
  /** The time of the event at hand. */
  nowMs = 0
  readonly #former: TraceRecord
  readonly #origins: Map<string, SpanRef>

  constructor(commit: Commit, former: TraceRecord, live: LiveSpans | undefined, surroundings: Surroundings) {
    const { before } = commit
    this.commit = commit
    this.surroundings = surroundings
    this.spans = new OpenSpans(former.spans, live)
    this.#former = former
    this.#origins = new Map(Object.entries(former.origins))
    // A process that was not collecting may have ended some of these, and nobody knows when.
    const wereOpen = openKeysOf(before, workOf(before))
    for (const key of this.spans.keys) if (!wereOpen.has(key)) this.spans.discard(key)
    this.turn = before.turn ? this.spans.get(before.turn.id) : undefined
    this.time = this.turn ? former.time : null
  }

  get hasChanged(): boolean {
    const { time, origins } = this.#former
    const ids = Object.keys(origins)
    const hasSameOrigins = ids.length === this.#origins.size && ids.every((id) => this.#origins.has(id))
    return this.spans.hasChanged || this.time !== time || !hasSameOrigins
  }

  /** Null if there is nothing to keep. */
  toRecord(): TraceRecord | null {
    if (this.spans.keys.length === 0 && this.#origins.size === 0) return null
    return { spans: this.spans.toRecord(), origins: Object.fromEntries(this.#origins), time: this.time }
  }

  /** Without a parent it begins a trace. */
  begin(
    parent: SpanRef | undefined,
    key: string,
    name: string,
    own: Attributes,
    { startMs = this.nowMs, links = [] }: Partial<Pick<OpenSpan, 'startMs' | 'links'>> = {},
  ): OpenSpan {
    const attributes = { 'gen_ai.conversation.id': conversationIdOf(this.commit.state), ...own }
    return this.spans.begin(key, { name, startMs, attributes, links }, parent)
  }

  /** What has no parent belongs to no turn that is being traced, and gets no span. */
  beginUnder(parent: SpanRef | undefined, key: string, name: string, attributes: Attributes): void {
    if (parent) this.begin(parent, key, name, attributes)
  }

  /** A wait that is going on already, such as a pause that gets another reason, stays one span. */
  beginWait(parent: SpanRef | undefined, key: string, wait: Wait, attributes?: Attributes): void {
    if (this.spans.get(key)) return
    this.beginUnder(parent, key, `wait ${wait}`, { 'turnwise.waiting_for': wait, ...attributes })
  }

  end(key: string, outcome: string): void {
    this.spans.end(key, this.nowMs, {
      'turnwise.outcome': outcome,
      ...(FAILURES.has(outcome) && { 'error.type': outcome }),
    })
  }

  endChildren(key: string, outcome: string): void {
    const parent = this.spans.get(key)
    if (!parent) return
    for (const each of this.spans.keys) if (this.spans.get(each)?.parentId === parent.spanId) this.end(each, outcome)
  }

  /** `inputId` is that of a message, or of the question that an answer is for. */
  noteOrigin(inputId: string, span: SpanRef | undefined): void {
    if (span) this.#origins.set(inputId, { traceId: span.traceId, spanId: span.spanId, traceFlags: span.traceFlags })
  }

  originsOf(inputIds: readonly string[]): SpanRef[] {
    return inputIds.flatMap((id) => this.#origins.get(id) ?? [])
  }

  /**
   * Called after the last event. Judges, addenda and summaries have no events for their start and their end, so their
   * spans follow the work that the state wants.
   */
  followState(): void {
    const { state } = this.commit
    const work = workOf(state)
    const areOpen = openKeysOf(state, work)
    for (const key of this.spans.keys) if (state.ended || !areOpen.has(key)) this.spans.end(key, this.nowMs)
    for (const { kind, key } of work) {
      if (kind === 'step' || kind === 'tool' || this.spans.get(key)) continue
      this.begin(this.turn, key, kind === 'finishing' ? 'addenda' : kind, {})
    }
    if (this.#origins.size > 0) {
      const undelivered = undeliveredIdsOf(state)
      for (const id of this.#origins.keys()) if (!undelivered.has(id)) this.#origins.delete(id)
    }
    this.time &&= withWaiting(this.time, isWaitingForPerson(state, work), this.nowMs)
  }
}
