import type { Clock } from '../../src/runtime/clock.ts'
import type { Cluster, ClusterNews, SessionHead } from '../../src/stores/cluster.ts'
import { memoryStore } from '../../src/stores/memory.ts'
import type { Append, AppendOutcome, Store } from '../../src/stores/store.ts'

interface Row {
  seq: number
  createdAt: string
  wakeMs: number | null
  owner: number | null
}

/**
 * One store for several runtimes, with leases and owners as in PostgreSQL. `node()` gives each its own handle.
 * `clock` is the database's, and `isHeard` says whether a piece of news arrives.
 */
export function memoryCluster(clock: Pick<Clock, 'now' | 'defer'>, isHeard: () => boolean = () => true) {
  const data = memoryStore()
  const rows = new Map<string, Row>()
  const leases = new Map<number, number>()
  const duties = new Map<string, number>()
  const subscribers = new Map<object, (news: ClusterNews) => void>()
  let lastEpoch = 0

  const isAlive = (epoch: number | null | undefined) => (leases.get(epoch ?? 0) ?? 0) > clock.now()

  function node(): Store {
    const self = {}
    let epoch = 0

    function announce(news: ClusterNews) {
      for (const [other, listener] of subscribers) if (other !== self && isHeard()) clock.defer(() => listener(news))
    }

    function headOf(sessionId: string, { seq, createdAt, wakeMs, owner }: Row): SessionHead {
      return { sessionId, seq, createdAt, owner: owner === epoch ? 'me' : wakeMs === 0 ? 'other' : 'nobody' }
    }

    function accept({ sessionId, events, summary, wakeMs, guest }: Append): boolean {
      const row = rows.get(sessionId) ?? { seq: 0, createdAt: summary.createdAt, wakeMs: null, owner: null }
      const mayWrite = guest ? row.wakeMs === 0 : isAlive(epoch) && (row.owner === epoch || row.wakeMs !== 0)
      if (!mayWrite || events[0]?.seq !== row.seq + 1 || row.createdAt !== summary.createdAt) return false
      const owner = guest ? row.owner : wakeMs === 0 ? epoch : null
      rows.set(sessionId, { ...row, seq: row.seq + events.length, wakeMs, owner })
      return true
    }

    const cluster: Cluster = {
      async join(leaseMs) {
        leases.delete(epoch)
        epoch = ++lastEpoch
        leases.set(epoch, clock.now() + leaseMs)
      },
      async renew(leaseMs) {
        if (isAlive(epoch)) leases.set(epoch, clock.now() + leaseMs)
        return isAlive(epoch)
      },
      async adopt(nowMs, limit) {
        for (const each of leases.keys()) if (!isAlive(each)) leases.delete(each)
        const due = [...rows.values()].filter(
          ({ wakeMs, owner }) => wakeMs !== null && wakeMs <= nowMs && !isAlive(owner),
        )
        if (isAlive(epoch)) for (const row of due.slice(0, limit)) Object.assign(row, { owner: epoch, wakeMs: 0 })
        return [...rows].filter(([, row]) => row.owner === epoch).map(([id, row]) => headOf(id, row))
      },
      async release(sessionId, seq, wakeMs) {
        const row = rows.get(sessionId)
        if (row?.owner === epoch && row.seq === seq) Object.assign(row, { owner: null, wakeMs })
      },
      async claimDuties(names) {
        for (const name of names) if (isAlive(epoch) && !isAlive(duties.get(name))) duties.set(name, epoch)
        return names.filter((name) => duties.get(name) === epoch)
      },
      heads: async (ids) => ids.flatMap((id) => [rows.get(id)].flatMap((row) => (row ? [headOf(id, row)] : []))),
      subscribe: (listener) => void subscribers.set(self, listener),
    }

    return {
      ...data,
      cluster,
      async append(appends): Promise<AppendOutcome[]> {
        const accepted = appends.filter(accept)
        if (accepted.length === 0 && !isAlive(epoch) && appends.some(({ guest }) => !guest))
          throw new Error('the lease has lapsed')
        await data.append(accepted)
        announce({
          appended: accepted.map(({ sessionId, events }) => [sessionId, events.at(-1)?.seq ?? 0]),
          spaces: accepted.flatMap(({ records = [] }) => records.map(({ space }) => space)),
        })
        return appends.map((append) => (accepted.includes(append) ? 'committed' : 'conflict'))
      },
      async putRecords(changes) {
        await data.putRecords(changes)
        announce({ spaces: changes.map(({ space }) => space) })
      },
      async erase(sessionId) {
        rows.delete(sessionId)
        await data.erase(sessionId)
        announce({ erased: sessionId })
      },
      async close() {
        leases.delete(epoch)
        subscribers.delete(self)
      },
    }
  }

  return { node, data }
}
