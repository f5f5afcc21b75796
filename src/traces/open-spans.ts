import type { Span } from '@opentelemetry/api'
import { type Attributes, type Beginning, beginSpan, endSpan, type OpenSpan, type SpanRef } from './spans.ts'

/** The spans that this process has begun and can still end itself, by span id. */
export type LiveSpans = ReadonlyMap<string, Span>

/**
 * One session's open spans, by key, as a commit is going to leave them. The commit may yet fail, so nothing ends before
 * `publish`. A span that was begun for a failed commit never ends, and so is never exported.
 */
export class OpenSpans {
  hasChanged = false
  readonly #open: Map<string, OpenSpan>
  readonly #live: Map<string, Span>
  readonly #ended: { span: OpenSpan; endMs: number }[] = []

  constructor(open: Record<string, OpenSpan>, live: LiveSpans | undefined) {
    this.#open = new Map(Object.entries(open))
    this.#live = new Map(live)
  }

  get keys(): string[] {
    return [...this.#open.keys()]
  }

  get(key: string): OpenSpan | undefined {
    return this.#open.get(key)
  }

  begin(key: string, beginning: Beginning, parent: SpanRef | undefined): OpenSpan {
    const { open, live } = beginSpan(beginning, parent)
    this.#open.set(key, open)
    this.#live.set(open.spanId, live)
    this.hasChanged = true
    return open
  }

  annotate(key: string, attributes: Attributes): void {
    const span = this.#open.get(key)
    if (!span) return
    this.#open.set(key, { ...span, attributes: { ...span.attributes, ...attributes } })
    this.hasChanged = true
  }

  /** There may be no such span, as for something that began while nothing was collecting. */
  end(key: string, endMs: number, attributes: Attributes = {}): void {
    const span = this.#open.get(key)
    if (!span) return
    this.#ended.push({ span: { ...span, attributes: { ...span.attributes, ...attributes } }, endMs })
    this.discard(key)
  }

  discard(key: string): void {
    this.#open.delete(key)
    this.hasChanged = true
  }

  toRecord(): Record<string, OpenSpan> {
    return Object.fromEntries(this.#open)
  }

  /** Hands the spans that have ended to the SDK, and gives those that are still live. */
  publish(): LiveSpans {
    for (const { span, endMs } of this.#ended) endSpan(span, this.#live.get(span.spanId), endMs)
    const openIds = new Set([...this.#open.values()].map(({ spanId }) => spanId))
    return new Map([...this.#live].filter(([spanId]) => openIds.has(spanId)))
  }
}
