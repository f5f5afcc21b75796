import { context, isSpanContextValid, ROOT_CONTEXT, trace } from '@opentelemetry/api'
import type { SessionState } from '../core/state/index.ts'
import type { Work } from '../core/work.ts'
import { withinTime } from '../runtime/clock.ts'
import { traceOf } from '../runtime/log.ts'
import type { Commit } from '../runtime/plugins/hooks.ts'
import type { Plugin, PluginHost } from '../runtime/plugins/plugin.ts'
import type { RecordChange } from '../stores/store.ts'
import { CommitTrace, conversationIdOf, NO_TRACE, type Surroundings, type TraceRecord } from './commit-trace.ts'
import { followCommit } from './events.ts'
import type { LiveSpans } from './open-spans.ts'
import { CONVERSATION_ID, contextOf, endSpan, flushSpans, isCollecting, refOf, type SpanRef } from './spans.ts'

const SPACE = 'traces'
/** A collector that is down must not hold up a shutdown. */
const FLUSH_MS = 5000
/** A sender is forgotten at its message's commit. This bounds those of messages that were refused. */
const SENDERS_KEPT = 10_000

const NO_RECORDS: RecordChange[] = []

/** A session's record as it was at `seq`. */
interface Known {
  seq: number
  record: TraceRecord
  live: LiveSpans | undefined
}

const senderKey = (sessionId: string, messageId: string): string => JSON.stringify([sessionId, messageId])

/**
 * Turns commits into OpenTelemetry spans. A session's open spans are kept in a record that goes with each commit, so
 * whichever process commits the end of something can end its span. While no SDK is registered, it does nothing.
 */
export class TracesPlugin implements Plugin {
  readonly name = 'traces'
  readonly #agent: Surroundings['agent']
  /** The sessions in memory that have a record. */
  readonly #known = new Map<string, Known>()
  readonly #staged = new WeakMap<Commit, CommitTrace>()
  readonly #senders = new Map<string, SpanRef>()
  #host: PluginHost | undefined
  /** A restored store's sessions are loaded before the plugins start, so the store does not come from the host. */
  readonly #store: PluginHost['store']

  constructor(agent: Surroundings['agent'], store: PluginHost['store']) {
    this.#agent = agent
    this.#store = store
  }

  start(host: PluginHost): void {
    this.#host = host
  }

  async loading(sessionId: string, seq: number): Promise<void> {
    if (!isCollecting()) return
    const record = await this.#read(sessionId)
    const known = this.#known.get(sessionId)
    // Our own commit may have overtaken the read.
    if (known && known.seq >= seq) return
    if (record) this.#known.set(sessionId, { seq, record, live: known?.live })
    else this.#known.delete(sessionId)
  }

  unloaded(sessionId: string): void {
    this.#known.delete(sessionId)
  }

  receiving(sessionId: string, messageId: string): void {
    const sender = isCollecting() ? trace.getActiveSpan() : undefined
    if (!sender || !isSpanContextValid(sender.spanContext())) return
    this.#senders.set(senderKey(sessionId, messageId), refOf(sender))
    const [oldest] = this.#senders.keys()
    if (oldest !== undefined && this.#senders.size > SENDERS_KEPT) this.#senders.delete(oldest)
  }

  recordsFor(commit: Commit): RecordChange[] {
    if (!isCollecting()) return NO_RECORDS
    const sessionId = commit.state.id
    const known = this.#known.get(sessionId)
    const staged = new CommitTrace(commit, known?.record ?? NO_TRACE, known?.live, {
      agent: this.#agent,
      senderOf: (messageId) => this.#senders.get(senderKey(sessionId, messageId)),
    })
    followCommit(staged)
    this.#staged.set(commit, staged)
    return staged.hasChanged ? [{ space: SPACE, key: sessionId, sessionId, value: staged.toRecord() }] : NO_RECORDS
  }

  committed(commit: Commit): void {
    const staged = this.#staged.get(commit)
    if (!staged) return
    const { id, seq } = commit.state
    const record = staged.toRecord()
    const live = staged.spans.publish()
    if (record) this.#known.set(id, { seq, record, live })
    else this.#known.delete(id)
    for (const event of commit.events)
      if (event.type === 'message_received') this.#senders.delete(senderKey(id, event.id))
  }

  /** Commits are shared, so the context that is active here may be that of any session's request. It is never kept. */
  aroundWork(state: SessionState, work: Work, start: () => void): void {
    if (isCollecting()) {
      const known = this.#known.get(state.id)
      const span = known?.record.spans[work.key]
      const own = span ? contextOf(span, known.live?.get(span.spanId)) : ROOT_CONTEXT
      context.with(own.setValue(CONVERSATION_ID, conversationIdOf(state)), start)
    } else start()
  }

  /** Ends what is open, so that the spans which have been exported get their parents. */
  async erasing(sessionId: string): Promise<void> {
    const live = this.#known.get(sessionId)?.live
    this.#known.delete(sessionId)
    if (!isCollecting() || !this.#host) return
    const { clock, log } = this.#host
    try {
      for (const span of Object.values((await this.#read(sessionId))?.spans ?? {})) {
        const attributes = { ...span.attributes, 'turnwise.outcome': 'deleted' }
        endSpan({ ...span, attributes }, live?.get(span.spanId), clock.now())
      }
    } catch (error) {
      // The erasure matters more than its trace.
      log.warn(traceOf(error), "A deleted session's spans could not be ended.")
    }
  }

  /** What is open stays open for the next start. What has ended is sent now, since the process may be about to exit. */
  async close(): Promise<void> {
    if (!isCollecting() || !this.#host) return
    const { clock, log } = this.#host
    await withinTime(clock, FLUSH_MS, flushSpans()).catch((error: unknown) =>
      log.warn(traceOf(error), 'The last spans could not be sent.'),
    )
  }

  async #read(sessionId: string): Promise<TraceRecord | undefined> {
    const [stored] = await this.#store.records(SPACE, sessionId)
    return stored?.value as TraceRecord | undefined
  }
}
