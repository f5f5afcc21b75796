import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import { traceOf } from '../runtime/log.ts'
import type { Plugin } from '../runtime/plugins/plugin.ts'
import { restoredMsOf } from '../runtime/sessions/restoring.ts'
import { asJson } from '../stores/store.ts'
import type { Channel, ChannelContext } from './channel.ts'
import { ChannelsEnv } from './env.ts'
import { Intake } from './intake/intake.ts'
import { Backlog, keepListening, keepPolling } from './intake/listening.ts'
import { eraseCards } from './outbox/card-posts.ts'
import { OUTBOX } from './outbox/entries.ts'
import { entriesFor } from './outbox/planning.ts'
import { OutboxScheduler } from './outbox/scheduler.ts'
import { Streams } from './outbox/streams.ts'
import { recordsIn, threadKey } from './records.ts'
import { owingSessions, restoreRecords } from './sessions/restores.ts'
import { takeOverRecords } from './sessions/take-overs.ts'

export interface ChannelsPlugin extends Plugin {
  webhook(name: string, request: Request): Promise<Response>
}

/** `route` is the channels that questions go to, in order of preference. */
export function channelsPlugin(
  config: Config,
  channels: readonly Channel[],
  route: readonly Channel[],
): ChannelsPlugin {
  const named = (name?: string): Channel | undefined => channels.find((channel) => channel.name === name)
  const closing = new AbortController()
  const duties = new Set<Promise<unknown>>()
  const streams = new Streams()
  const backlog = new Backlog()
  let env: ChannelsEnv | undefined
  let restoredMs: number | undefined

  function lead(env: ChannelsEnv, leading: AbortSignal): Promise<unknown> {
    const signal = AbortSignal.any([leading, closing.signal])
    const hearing = channels.flatMap((channel) => [
      keepListening(env, channel, signal),
      keepPolling(env, channel, backlog, signal),
    ])
    const duty = Promise.all([new OutboxScheduler(env, signal).run(), ...hearing])
      .catch((error: unknown) => env.host.log.error(traceOf(error), 'The channels stopped.'))
      .finally(() => duties.delete(duty))
    duties.add(duty)
    return duty
  }

  return {
    name: 'channels',
    async start(host) {
      restoredMs = await restoredMsOf(host.store)
      const started = new ChannelsEnv(host, channels, route, restoredMs)
      env = started
      for (const { name, poll } of channels) if (poll) backlog.hold(name)
      for (const channel of channels) await channel.start?.(contextFor(started, channel))
      host.onRecords(OUTBOX, () => started.wake())
      host.lead('channels', (signal) => lead(started, signal))
    },
    started() {
      // Another server is listening, so there is no backlog.
      if (env && duties.size === 0) for (const { name } of channels) backlog.release(env.host, name)
    },
    holdsBack: (state) => backlog.holdsBack(state),
    async owing(store) {
      // The pauses of a restore are committed before `start`.
      restoredMs = await restoredMsOf(store)
      return owingSessions(store)
    },
    recordsFor: (commit) => [
      ...takeOverRecords(commit),
      ...restoreRecords(commit),
      ...entriesFor(commit, { config, route, restoredMs, channel: named(commit.state.channel?.name) }).map((entry) => ({
        space: OUTBOX,
        key: entry.key,
        sessionId: commit.state.id,
        value: asJson(entry),
      })),
    ],
    committed: (commit) => streams.show(named(commit.state.channel?.name), commit, restoredMs),
    erasing: (sessionId) => env && eraseCards(env, sessionId),
    async close() {
      closing.abort()
      await Promise.all(duties)
    },
    webhook: async (name, request) =>
      (await named(name)?.[request.method === 'POST' ? 'webhook' : 'handshake']?.(request)) ??
      refuse('not_found', 'No channel has a webhook here.'),
  }
}

function contextFor(env: ChannelsEnv, channel: Channel): ChannelContext {
  const { clock, config, store } = env.host
  const intake = new Intake(env, channel)
  return {
    clock,
    timeZone: config.timeZone,
    receive: (message) => intake.receive(message),
    edited: (message) => intake.edited(message),
    deleted: (message) => intake.deleted(message),
    press: (press) => intake.press(press),
    openCards: () => env.openCards((card) => card.channel === channel.name),
    takenThreads: () => env.takenThreads(channel.name),
    async isKnown(thread) {
      const key = threadKey(channel.name, thread)
      return ((await env.conversations.get(key)) ?? (await env.cardThreads.get(key))) !== undefined
    },
    records: (name) => recordsIn(store, `channel:${channel.name}:${name}`),
    setProblem: (topic, message) => env.setProblem(channel.name, topic, message),
  }
}
