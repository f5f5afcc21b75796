import { expect, onTestFinished } from 'vitest'
import { chatSdkChannel } from '../../../src/channels/chat-sdk/index.ts'
import { memoryStore, virtualClock } from '../../../src/testing/index.ts'
import { startWorld } from '../support.ts'
import { refused } from './loopback.ts'

export async function startMock(Service) {
  const mock = await new Service().start()
  onTestFinished(() => {
    mock.close()
    expect({ violations: mock.violations, refused: refused.splice(0) }).toEqual({ violations: [], refused: [] })
  })
  return mock
}

/** A channel whose mock goes by the runtime's clock. */
export function channelFor(mock, adapter, options) {
  const channel = chatSdkChannel(adapter, options)
  return {
    ...channel,
    start(context) {
      mock.now = () => context.clock.now()
      return channel.start(context)
    },
  }
}

/** The obedient agent on a channel, with a store that fails while `world.isBroken`. */
export async function startOn(channel, config = {}) {
  const store = memoryStore()
  const { append } = store
  store.append = (...args) =>
    world.isBroken ? Promise.reject(new Error('The disk is full.')) : append.apply(store, args)
  const world = await startWorld({
    store,
    clock: virtualClock(Date.now()),
    channels: [channel],
    config: {
      batch: { window: '1s' },
      questions: { activeHours: 'always', channels: channel.home && [channel.name] },
      ...config,
    },
  })
  return Object.assign(world, {
    problems: () => JSON.stringify(world.runtime.problems()),
    state: async () => JSON.stringify(await store.records(`channel:${channel.name}:state`)),
  })
}
