import { join } from 'node:path'
import { createRuntime, type Runtime, type Store } from '../../src/index.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { MESSAGE, REPLY } from './measure.ts'

export interface Contender {
  /** Opens a session, and gives a function that takes one turn in it. */
  session(id: string): Promise<(text: string) => Promise<unknown>>
  close(): Promise<unknown>
}

export const storeAt = ({ dir = '', url }: { dir?: string; url?: string }): Store =>
  url ? postgresStore(url) : sqliteStore(join(dir, 'turnwise.db'))

export const instantRuntime = (store: Store): Promise<Runtime> =>
  createRuntime({ store, agent: { name: 'instant', step: (step) => step.write(REPLY) } })

export async function takeTurn(runtime: Runtime, sessionId: string, text = MESSAGE): Promise<void> {
  await runtime.send(sessionId, { text, now: true })
  const status = await runtime.settled(sessionId)
  if (status !== 'awaiting_operator') throw new Error(`A turn ended as ${status}.`)
}

export async function open(place: { dir: string; url?: string }): Promise<Contender> {
  const runtime = await instantRuntime(storeAt(place))
  return {
    async session(id) {
      await runtime.create({ id })
      return (text) => takeTurn(runtime, id, text)
    },
    close: () => runtime.close(),
  }
}
