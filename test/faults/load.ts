import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { TOKEN } from '../support/server.ts'
import { type fleet, type Server, untilStatus } from './support.ts'

const SESSIONS = 6
const MOST_MESSAGES = 2000

/** People who keep writing to whichever server answers, and resend under the same id until they have a receipt. */
export function startLoad(servers: Server[]) {
  const acknowledged = new Map<string, string[]>()
  let isOver = false
  let turn = 0

  async function trySend(sessionId: string, body: object) {
    const response = await fetch(`${servers[turn++ % servers.length]?.url}/v1/sessions/${sessionId}/messages`, {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(2000),
    })
    await response.text()
    return response.ok
  }

  async function write(sessionId: string) {
    const ids: string[] = []
    acknowledged.set(sessionId, ids)
    while (!isOver && ids.length < MOST_MESSAGES) {
      const id = `${sessionId}-${ids.length}`
      const text = ['hello', `undo ${id} 30`, 'stream 5', `none ${id} 100`][ids.length % 4]
      while (!(await trySend(sessionId, { id, text, now: true, whileBusy: 'queue' }).catch(() => false)))
        await sleep(50)
      ids.push(id)
      await sleep(250)
    }
  }

  const writers = Array.from({ length: SESSIONS }, (_, index) => write(`load${index}`))
  const count = () => [...acknowledged.values()].flat().length
  return {
    /** Resolves when every session has had a few more messages accepted. */
    async keepGoing() {
      const before = [...acknowledged.values()].map(({ length }) => length)
      const hasMoved = () => [...acknowledged.values()].every(({ length }, index) => length >= (before[index] ?? 0) + 4)
      await expect.poll(hasMoved, { timeout: 90_000 }).toBe(true)
      return count()
    },
    async finish() {
      isOver = true
      await Promise.all(writers)
      return acknowledged
    },
  }
}

/** Checks the promises against both the log and what the agent really did. */
export async function expectPromisesKept(
  server: Server,
  acknowledged: Map<string, string[]>,
  { did }: ReturnType<typeof fleet>,
) {
  for (const [sessionId, ids] of acknowledged) {
    await untilStatus(server, 'awaiting_operator', sessionId)
    const { events } = (await server.request('GET', `/sessions/${sessionId}/events`)).body
    const view = (await server.request('GET', `/sessions/${sessionId}?turns=100000`)).body
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1))
    expect(view.messages.map(({ id }) => id)).toEqual(ids)
    expect(view.turns.flatMap(({ messageIds }) => messageIds)).toEqual(ids)

    const seen = did('step').flatMap((step) => (step.sessionId === sessionId ? step.input : []))
    expect([...new Set(seen)]).toEqual(ids)

    for (const action of view.actions) {
      const effects = did('effect').filter(({ actionId }) => actionId === action.id)
      expect(effects.length).toBeLessThanOrEqual(1)
      if (action.state === 'done') expect(effects).toHaveLength(1)
      else if (action.state !== 'interrupted') expect(effects).toEqual([])
      const window = events.findLast(
        ({ type, actionIds }) => type === 'undo_window_opened' && actionIds.includes(action.id),
      )
      if (action.gate === 'undo' && effects[0]) expect(effects[0].at).toBeGreaterThanOrEqual(Date.parse(window.dueAt))
    }
  }
  expect(did('effect').length).toBeGreaterThan(0)
}
