import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { context, propagation, trace } from '@opentelemetry/api'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { BatchSpanProcessor, NodeTracerProvider, type Sampler } from '@opentelemetry/sdk-trace-node'
import { expect, onTestFinished } from 'vitest'

interface WireValue {
  stringValue?: string
  intValue?: number
  doubleValue?: number
  boolValue?: boolean
  arrayValue?: { values: WireValue[] }
}

interface WireSpan {
  traceId: string
  spanId: string
  parentSpanId?: string
  name: string
  kind: number
  startTimeUnixNano: string
  endTimeUnixNano: string
  attributes: { key: string; value: WireValue }[]
  links: { traceId: string; spanId: string }[]
  status: { code?: number }
}

const fromWire = (value: WireValue): unknown => value.arrayValue?.values.map(fromWire) ?? Object.values(value)[0]

function spanOf({ startTimeUnixNano, endTimeUnixNano, attributes, status, ...rest }: WireSpan) {
  const [startMs = 0, endMs = 0] = [startTimeUnixNano, endTimeUnixNano].map((ns) => Number(BigInt(ns) / 1_000_000n))
  return {
    ...rest,
    startMs,
    ms: endMs - startMs,
    isError: status.code === 2,
    attributes: Object.fromEntries(attributes.map(({ key, value }) => [key, fromWire(value)])),
  }
}

export type Span = ReturnType<typeof spanOf>

/** An OTLP receiver on loopback. */
export async function otlpReceiver() {
  const spans: Span[] = []
  const bodies: unknown[] = []
  const server = createServer(async (request, response) => {
    if (request.url !== '/v1/traces') return void response.writeHead(404).end()
    // A sender that is killed leaves half a request.
    const body = (await json(request).catch(() => ({ resourceSpans: [] }))) as {
      resourceSpans: { scopeSpans: { spans: WireSpan[] }[] }[]
    }
    bodies.push(body)
    spans.push(...body.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((each) => each.spans.map(spanOf))))
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}')
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => {
    server.close()
    server.closeAllConnections()
  })
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return { url, spans, everything: () => JSON.stringify(bodies) }
}

export function unregisterSdk() {
  for (const api of [trace, context, propagation]) api.disable()
}

/** Registers the real SDK until the test ends. `spans` gives all that has ended, as the receiver got it. */
export async function collect(sampler?: Sampler) {
  const receiver = await otlpReceiver()
  const exporter = new OTLPTraceExporter({ url: `${receiver.url}/v1/traces` })
  const provider = new NodeTracerProvider({ sampler, spanProcessors: [new BatchSpanProcessor(exporter)] })
  provider.register()
  onTestFinished(async () => {
    unregisterSdk()
    await provider.shutdown()
  })
  const spans = () => provider.forceFlush().then(() => receiver.spans)
  return { spans, everything: receiver.everything, drawn: async () => draw(await spans()) }
}

export function named(spans: readonly Span[], name: string, index = 0): Span {
  const span = spans.filter((each) => each.name === name).at(index)
  if (!span) throw new Error(`There is no span "${name}", only ${spans.map((each) => each.name).join(', ')}.`)
  return span
}

/** The traces as trees of names, outcomes and seconds. It fails if a span comes twice or lacks its parent. */
export function draw(spans: readonly Span[], { times = true } = {}): string[] {
  expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(spans.length)
  const inOrder = spans.toSorted((a, b) => a.startMs - b.startMs)
  function linesUnder(parent: Span | undefined, indent: string): string[] {
    return inOrder
      .filter((span) => span.parentSpanId === parent?.spanId && (!parent || span.traceId === parent.traceId))
      .flatMap((span) => {
        const words = [
          span.name,
          times && `${span.ms / 1000}s`,
          span.attributes['turnwise.outcome'],
          span.isError && '!',
        ]
        return [indent + words.filter(Boolean).join(' '), ...linesUnder(span, `${indent}  `)]
      })
  }
  const lines = linesUnder(undefined, '')
  expect(lines, `Some of these are orphans: ${spans.map(({ name }) => name).join(', ')}`).toHaveLength(spans.length)
  return lines
}
