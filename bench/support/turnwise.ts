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

/** Its agent reads the history in each step, as every agent that we ship does. */
export const readingRuntime = (store: Store): Promise<Runtime> =>
  createRuntime({
    store,
    agent: {
      name: 'reading',
      async step(step) {
        const history = await step.history()
        const turns = Math.min(history.at(-1)?.turn ?? 0, 200)
        if (history.length !== 2 * turns - 1) throw new Error('The history is not whole.')
        step.write(REPLY)
      },
    },
  })

export async function takeTurn(runtime: Runtime, sessionId: string, text = MESSAGE): Promise<void> {
  await runtime.send(sessionId, { text, now: true })
  const status = await runtime.settled(sessionId)
  if (status !== 'awaiting_operator') throw new Error(`A turn ended as ${status}.`)
}

/** A turn that fails comes to rest too, and sooner. */
export async function checkDone(runtime: Runtime, sessionId: string): Promise<void> {
  const failed = (await runtime.view(sessionId)).turns.find(({ state }) => state !== 'done')
  if (failed) throw new Error(`A turn of ${sessionId} did not finish: ${failed.cause}`)
}

export async function open(place: { dir: string; url?: string; readsHistory: boolean }): Promise<Contender> {
  const runtime = await (place.readsHistory ? readingRuntime : instantRuntime)(storeAt(place))
  const ids: string[] = []
  return {
    async session(id) {
      await runtime.create({ id })
      ids.push(id)
      return (text) => takeTurn(runtime, id, text)
    },
    async close() {
      for (const id of ids) await checkDone(runtime, id)
      await runtime.close()
    },
  }
}
