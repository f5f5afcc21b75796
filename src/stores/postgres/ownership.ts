import type { Cluster, SessionHead } from '../cluster.ts'
import type { Database } from './database.ts'

/** A session has an owner, living or dead, exactly while its `wake_ms` is 0. */
const HEAD = `id AS "sessionId", seq, created_at AS "createdAt",
  CASE WHEN owner = $1 THEN 'me' WHEN wake_ms = 0 THEN 'other' ELSE 'nobody' END AS owner`

const HEADS = { name: 'heads', text: `SELECT ${HEAD} FROM turnwise_sessions WHERE id = ANY($2)` }

const isAlive = (epoch: string): string => `EXISTS (SELECT FROM turnwise_leases WHERE epoch = ${epoch})`

const EXPIRY = "now() + $2 * interval '1 millisecond'"

/** Leases and what they own. A lapsed lease is deleted before anything of its is taken, so it cannot come back. */
export class Ownership implements Cluster {
  epoch: string | null = null
  readonly #db: () => Database

  constructor(db: () => Database) {
    this.#db = db
  }

  async join(leaseMs: number): Promise<void> {
    const [lease] = await this.#db().queryLease<{ epoch: string }>(
      `WITH ended AS (DELETE FROM turnwise_leases WHERE epoch = $1)
      INSERT INTO turnwise_leases (expires_at) VALUES (${EXPIRY}) RETURNING epoch`,
      [this.epoch, leaseMs],
    )
    this.epoch = lease?.epoch ?? null
  }

  async renew(leaseMs: number): Promise<boolean> {
    const renewed = await this.#db().queryLease(
      `UPDATE turnwise_leases SET expires_at = ${EXPIRY} WHERE epoch = $1 AND expires_at > now() RETURNING epoch`,
      [this.epoch, leaseMs],
    )
    return renewed.length > 0
  }

  /** Lets the others take over at their next poll, without waiting for the lease to lapse. */
  async leave(): Promise<void> {
    await this.#db().queryLease('DELETE FROM turnwise_leases WHERE epoch = $1', [this.epoch])
    this.epoch = null
  }

  async adopt(nowMs: number, limit: number): Promise<SessionHead[]> {
    const db = this.#db()
    await db.query('DELETE FROM turnwise_leases WHERE expires_at <= now()')
    await db.query(
      `UPDATE turnwise_sessions SET owner = $1, wake_ms = 0 WHERE key = ANY(array(
        SELECT key FROM turnwise_sessions s WHERE wake_ms <= $2 AND NOT ${isAlive('s.owner')} AND ${isAlive('$1')}
        LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED))`,
      [this.epoch, nowMs, limit],
    )
    return db.query<SessionHead>(`SELECT ${HEAD} FROM turnwise_sessions WHERE wake_ms = 0 AND owner = $1`, [this.epoch])
  }

  async release(sessionId: string, seq: number, wakeMs: number | null): Promise<void> {
    await this.#db().query(
      'UPDATE turnwise_sessions SET owner = NULL, wake_ms = $4 WHERE owner = $1 AND id = $2 AND seq = $3',
      [this.epoch, sessionId, seq, wakeMs],
    )
  }

  async claimDuties(names: readonly string[]): Promise<string[]> {
    const db = this.#db()
    await db.query(
      `INSERT INTO turnwise_duties AS d SELECT name, $1 FROM unnest($2::text[]) AS name WHERE ${isAlive('$1')} ORDER BY name
      ON CONFLICT (name) DO UPDATE SET owner = excluded.owner WHERE NOT ${isAlive('d.owner')}`,
      [this.epoch, names],
    )
    const held = await db.query<{ name: string }>('SELECT name FROM turnwise_duties WHERE owner = $1', [this.epoch])
    return held.map(({ name }) => name)
  }

  heads(sessionIds: readonly string[]): Promise<SessionHead[]> {
    return this.#db().query<SessionHead>(HEADS, [this.epoch, sessionIds])
  }

  subscribe(listener: Parameters<Cluster['subscribe']>[0]): void {
    this.#db().listen(listener)
  }
}
