import { type Attributes, context, type Span, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import type { LanguageModel, LanguageModelUsage } from 'ai'
import { CONVERSATION_ID, isCollecting, tracer } from './spans.ts'

/** What a trace reads from a part of the AI SDK's stream. */
export interface StreamedPart {
  type: string
  modelId?: string
  finishReason?: string
  usage?: LanguageModelUsage
}

interface ModelCall {
  model: LanguageModel
  signal: AbortSignal
}

/** The conventions' names, where the AI SDK has another. */
const PROVIDERS: Record<string, string> = {
  'amazon-bedrock': 'aws.bedrock',
  azure: 'azure.ai.openai',
  google: 'gcp.gen_ai',
  mistral: 'mistral_ai',
  xai: 'x_ai',
}

const FINISH_REASONS: Record<string, string> = { 'tool-calls': 'tool_call', 'content-filter': 'content_filter' }

/** Runs a call to a model, with all its retries, in a `chat` span under the active one. */
export function traceModelCall<Value>(
  { model, signal }: ModelCall,
  call: (onPart?: (part: StreamedPart) => void) => Promise<Value>,
): Promise<Value> {
  if (!isCollecting()) return call()
  // The AI SDK sends a model that is given by its name to its gateway.
  const { provider, modelId } = typeof model === 'string' ? { provider: 'gateway', modelId: model } : model
  const [vendor = provider] = provider.split('.')
  const conversationId = context.active().getValue(CONVERSATION_ID)
  const span = tracer().startSpan(`chat ${modelId}`, {
    kind: SpanKind.CLIENT,
    // By default the SDK reads a finer clock than the events', and a call could seem to outlast its step.
    startTime: new Date(),
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': PROVIDERS[vendor] ?? vendor,
      'gen_ai.request.model': modelId,
      'gen_ai.request.stream': true,
      'gen_ai.conversation.id': typeof conversationId === 'string' ? conversationId : undefined,
    },
  })
  return context.with(trace.setSpan(context.active(), span), async () => {
    try {
      return await call(observerFor(span))
    } catch (error) {
      if (signal.aborted) span.setAttribute('turnwise.outcome', 'stopped')
      else span.setAttribute('error.type', errorTypeOf(error)).setStatus({ code: SpanStatusCode.ERROR })
      throw error
    } finally {
      span.end(new Date())
    }
  })
}

function observerFor(span: Span): (part: StreamedPart) => void {
  const startedMs = performance.now()
  let hasBegun = false
  return ({ type, modelId, finishReason, usage }) => {
    if (!hasBegun && (type.endsWith('-delta') || type === 'tool-call')) {
      hasBegun = true
      span.setAttribute('gen_ai.response.time_to_first_chunk', (performance.now() - startedMs) / 1000)
    }
    if (modelId) span.setAttribute('gen_ai.response.model', modelId)
    if (finishReason)
      span.setAttribute('gen_ai.response.finish_reasons', [FINISH_REASONS[finishReason] ?? finishReason])
    if (usage) span.setAttributes(usageAttributes(usage))
  }
}

const usageAttributes = (usage: LanguageModelUsage): Attributes => ({
  'gen_ai.usage.input_tokens': usage.inputTokens,
  'gen_ai.usage.output_tokens': usage.outputTokens,
  'gen_ai.usage.cache_read.input_tokens': usage.inputTokenDetails.cacheReadTokens,
  'gen_ai.usage.reasoning.output_tokens': usage.outputTokenDetails.reasoningTokens,
})

/** The provider's HTTP status, or else the error's class. Never its message, which may quote the prompt. */
function errorTypeOf(error: unknown): string {
  if (!(error instanceof Error)) return '_OTHER'
  const refusal = [error, error.cause].find((each) => each instanceof Error && 'statusCode' in each)
  return typeof refusal?.statusCode === 'number' ? String(refusal.statusCode) : error.constructor.name
}
