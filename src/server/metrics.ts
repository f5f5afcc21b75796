import type { Registry } from 'prom-client'
import type { RuntimeHost } from '../runtime/plugins/host.ts'
import type { Histogram } from '../runtime/stats.ts'
import type { EventStreams } from './event-streams.ts'

/** Prometheus metrics. Counting is a plain addition; the client library loads at the first scrape. */
export class Metrics {
  readonly #host: RuntimeHost
  readonly #streams: EventStreams
  readonly #responses = new Map<number, number>()
  #registry: Promise<Registry> | undefined

  constructor(host: RuntimeHost, streams: EventStreams) {
    this.#host = host
    this.#streams = streams
  }

  countResponse(status: number): void {
    this.#responses.set(status, (this.#responses.get(status) ?? 0) + 1)
  }

  async scrape(): Promise<Response> {
    this.#registry ??= this.#register()
    const registry = await this.#registry
    const { personWaits, agentWaits } = this.#host.stats()
    const text = [
      await registry.metrics(),
      histogramText('person_wait', 'How long people waited for the agent.', 'until', personWaits),
      histogramText('agent_wait', 'How long the agent waited for people.', 'kind', agentWaits),
    ].join('\n')
    return new Response(text, { headers: { 'content-type': registry.contentType } })
  }

  async #register(): Promise<Registry> {
    const { Registry, Counter, Gauge, collectDefaultMetrics } = await import('prom-client')
    const registry = new Registry()
    const { stats, runtime } = this.#host
    collectDefaultMetrics({ register: registry })

    function gauge(name: string, help: string, read: () => number): void {
      new Gauge({
        name: `turnwise_${name}`,
        help,
        registers: [registry],
        collect() {
          this.set(read())
        },
      })
    }
    function counter(
      name: string,
      help: string,
      read: () => number | Map<string | number, number>,
      label?: string,
    ): void {
      new Counter({
        name: `turnwise_${name}_total`,
        help,
        labelNames: label ? [label] : [],
        registers: [registry],
        collect() {
          const counts = read()
          this.reset()
          if (typeof counts === 'number') this.inc(counts)
          else for (const [value, count] of counts) this.labels(String(value)).inc(count)
        },
      })
    }

    counter('http_responses', 'Responses, by status.', () => this.#responses, 'status')
    counter('messages', 'Messages accepted.', () => stats().messages)
    counter('turns', 'Turns ended, by how.', () => stats().turns, 'state')
    counter('actions', 'Actions settled, by result.', () => stats().actions, 'state')
    counter('commits', 'Commits to the store.', () => stats().commits)
    counter('commit_failures', 'Commits that the store failed.', () => stats().commitFailures)
    counter('commit_seconds', 'Time spent waiting for commits.', () => stats().commitMs / 1000)
    gauge('sessions_in_memory', 'Sessions that this process holds in memory.', () => stats().sessionsInMemory)
    gauge('steps_waiting', 'Steps that wait for a slot.', () => stats().stepsWaiting)
    gauge('streams', 'Open event streams.', () => this.#streams.size)
    gauge('problems', 'Faults that last, as the console shows them.', () => runtime.problems().length)
    return registry
  }
}

/** The client library's histogram takes only single values, and ours have been counting since before it was loaded. */
function histogramText(what: string, help: string, label: string, histograms: Record<string, Histogram>): string {
  const name = `turnwise_${what}_seconds`
  const lines = Object.entries(histograms).flatMap(([value, { buckets, count, sumSeconds }]) => {
    const labels = `${label}="${value}"`
    return [
      ...buckets.map((bucket) => `${name}_bucket{le="${bucket.boundSeconds}",${labels}} ${bucket.count}`),
      `${name}_bucket{le="+Inf",${labels}} ${count}`,
      `${name}_sum{${labels}} ${sumSeconds}`,
      `${name}_count{${labels}} ${count}`,
    ]
  })
  return `# HELP ${name} ${help}\n# TYPE ${name} histogram\n${lines.join('\n')}\n`
}
