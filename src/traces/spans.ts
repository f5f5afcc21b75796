import {
  type Context,
  createContextKey,
  createTraceState,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  SpanStatusCode,
  TraceFlags,
  type Tracer,
  type TracerProvider,
  trace,
} from '@opentelemetry/api'

export type Attributes = Record<string, string | number | boolean>

/** What names a span, as JSON. */
export type SpanRef = { traceId: string; spanId: string; traceFlags: number; traceState?: string }

/** A span that has begun, as JSON: enough for any process to end it. */
export type OpenSpan = SpanRef & {
  parentId?: string
  name: string
  startMs: number
  attributes: Attributes
  links: SpanRef[]
}

export type Beginning = Pick<OpenSpan, 'name' | 'startMs' | 'attributes' | 'links'>

/** Lets a model call, which knows no session, say which conversation it is for. */
export const CONVERSATION_ID = createContextKey('turnwise conversation id')

/** Where all copies of the API keep what has been registered. The API has no call that asks whether anything is. */
const REGISTRY = Symbol.for('opentelemetry.js.api.1')

/** It is asked anew each time, since an SDK may register at any moment. */
export const isCollecting = (): boolean =>
  (globalThis as { [REGISTRY]?: { trace?: unknown } })[REGISTRY]?.trace !== undefined

export const tracer = (): Tracer => trace.getTracer('turnwise')

export function refOf(span: Span): SpanRef {
  const { traceId, spanId, traceFlags, traceState } = span.spanContext()
  return { traceId, spanId, traceFlags, ...(traceState && { traceState: traceState.serialize() }) }
}

function spanContextOf({ traceId, spanId, traceFlags, traceState }: SpanRef): SpanContext {
  return { traceId, spanId, traceFlags, traceState: traceState ? createTraceState(traceState) : undefined }
}

/** A context that has this span as the active one, and nothing of the caller's. */
export function contextOf(ref: SpanRef, live?: Span): Context {
  return live ? trace.setSpan(ROOT_CONTEXT, live) : trace.setSpanContext(ROOT_CONTEXT, spanContextOf(ref))
}

function start({ name, startMs, attributes, links }: Beginning, context: Context): Span {
  const linked = links.map((link) => ({ context: spanContextOf(link) }))
  return tracer().startSpan(name, { startTime: new Date(startMs), attributes, links: linked }, context)
}

/** Without a parent it begins a trace. Nothing is exported until it ends. */
export function beginSpan(beginning: Beginning, parent: SpanRef | undefined): { open: OpenSpan; live: Span } {
  const live = start(beginning, parent ? contextOf(parent) : ROOT_CONTEXT)
  return { open: { ...refOf(live), ...beginning, ...(parent && { parentId: parent.spanId }) }, live }
}

/** `live` is missing if the span began in another process, or before its session left memory. */
export function endSpan(open: OpenSpan, live: Span | undefined, endMs: number): void {
  if (!live && (open.traceFlags & TraceFlags.SAMPLED) === 0) return
  const span = live ?? beginAgain(open)
  span.setAttributes(open.attributes)
  if ('error.type' in open.attributes) span.setStatus({ code: SpanStatusCode.ERROR })
  // The clock may have been set back meanwhile.
  span.end(new Date(Math.max(open.startMs, endMs)))
}

/**
 * Makes a span anew with the id that it had. Its children may have been exported long ago, and they name that id as
 * their parent, so under any other id they would be orphans.
 *
 * The API cannot choose an id, but OpenTelemetry's SDK exports the very `SpanContext` objects that it hands out and is
 * given, so the id is set there. With an SDK that copies them, the span keeps a new id, and is still in its trace.
 */
function beginAgain(open: OpenSpan): Span {
  // Only a parent can give it its trace id and the sampler's decision, so a root is its own parent for a moment.
  const parent = { ...spanContextOf(open), spanId: open.parentId ?? open.spanId }
  const span = start(open, trace.setSpanContext(ROOT_CONTEXT, parent))
  Reflect.set(span.spanContext(), 'spanId', open.spanId)
  if (open.parentId === undefined && span.spanContext().spanId === open.spanId) parent.spanId = ''
  return span
}

type Provider = TracerProvider & { getDelegate?(): Provider; forceFlush?(): Promise<void> }

/** Has the SDK send the spans that it is holding for its next batch. */
export async function flushSpans(): Promise<void> {
  const provider: Provider = trace.getTracerProvider()
  await (provider.getDelegate?.() ?? provider).forceFlush?.()
}
