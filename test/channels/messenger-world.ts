import { virtualClock } from '../../src/testing/index.ts'
import { deskAgent } from './desk.ts'
import { messenger } from './messenger.ts'
import { startWorld } from './support.ts'

/** The desk's agent on a messenger. */
export async function startMessenger({ channel, config, clock = virtualClock(), ...options } = {}) {
  const app = messenger(channel)
  const { agent, did } = deskAgent(clock)
  const world = await startWorld({
    agent,
    clock,
    channels: [app.channel],
    config: { batch: { window: '1s' }, ...config },
    ...options,
  })
  return Object.assign(world, {
    app,
    did,
    /** Says something, and leaves time for the reply. */
    async say(text, rest) {
      await app.write(text, rest)
      await clock.advance('20s')
    },
    session: async () => (await world.runtime.list()).sessions.find(({ channel }) => channel).id,
  })
}
