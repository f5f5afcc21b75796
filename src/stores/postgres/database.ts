import { randomUUID } from 'node:crypto'
import type { Client, ClientConfig, Pool, QueryResultRow } from 'pg'
import { causeOf, TurnwiseError } from '../../core/errors.ts'
import { importOptional } from '../../optional.ts'
import type { ClusterNews } from '../cluster.ts'
import { migrate } from './format.ts'

export const CHANNEL = 'turnwise'

const RELISTEN_MS = 500
/** A notification holds 8,000 bytes, and an id at most 800. */
const NOTIFICATION_BYTES = 7000

/** A statement that each connection prepares once. */
export interface Statement {
  name: string
  text: string
}

type Driver = typeof import('pg').default

/** The connections of one process to its database. */
export class Database {
  readonly #driver: Driver
  readonly #config: ClientConfig
  readonly #pool: Pool
  /** The lease has a connection of its own, so that it never waits behind a busy pool. */
  readonly #leasePool: Pool
  readonly #sender = randomUUID()
  #listening: Client | undefined
  #relisten: NodeJS.Timeout | undefined
  #isClosed = false

  static async open(url: string): Promise<Database> {
    const { default: driver } = await importOptional('pg', () => import('pg'), 'The PostgreSQL store')
    const config = {
      connectionString: url,
      application_name: 'turnwise',
      connectionTimeoutMillis: 5000,
      keepAlive: true,
    }
    let client: Client | undefined
    try {
      client = new driver.Client(config).on('error', () => {})
      await client.connect()
      await migrate(client)
    } catch (error) {
      if (error instanceof TurnwiseError) throw error
      throw new TurnwiseError('store_failed', `Cannot open the database ${withoutSecrets(url)}: ${reasonOf(error)}`)
    } finally {
      await client?.end()
    }
    return new Database(driver, config)
  }

  private constructor(driver: Driver, config: ClientConfig) {
    this.#driver = driver
    this.#config = config
    // A connection that breaks while idle is replaced at its next use.
    this.#pool = new driver.Pool({ ...config, max: 8, query_timeout: 30_000 }).on('error', () => {})
    this.#leasePool = new driver.Pool({ ...config, max: 1, query_timeout: 3000 }).on('error', () => {})
  }

  async query<Row extends QueryResultRow>(statement: Statement | string, values: unknown[] = []): Promise<Row[]> {
    const config = typeof statement === 'string' ? { text: statement } : statement
    try {
      return (await this.#pool.query<Row>({ ...config, values })).rows
    } catch (error) {
      throw new TurnwiseError('store_failed', `PostgreSQL failed: ${reasonOf(error)}`, { cause: error })
    }
  }

  async queryLease<Row extends QueryResultRow>(text: string, values: unknown[]): Promise<Row[]> {
    return (await this.#leasePool.query<Row>(text, values)).rows
  }

  /** The payloads that tell other processes this news. Send them in the statement that makes it true. */
  notifications({ appended = [], ...rest }: ClusterNews): string[] {
    const parts: ClusterNews[] = rest.erased !== undefined || rest.spaces?.length ? [rest] : []
    let bytes = Number.POSITIVE_INFINITY
    for (const entry of appended) {
      const size = Buffer.byteLength(entry[0]) * 2 + 20
      if (bytes + size > NOTIFICATION_BYTES) {
        parts.push({ appended: [] })
        bytes = 0
      }
      parts.at(-1)?.appended?.push(entry)
      bytes += size
    }
    return parts.map((news) => `${this.#sender}${JSON.stringify(news)}`)
  }

  /** Listens from now on, over any number of broken connections. */
  listen(listener: (news: ClusterNews) => void): void {
    const client = new this.#driver.Client(this.#config)
    const retry = (): void => {
      if (this.#listening !== client || this.#isClosed) return
      this.#listening = undefined
      client.end().catch(() => {})
      this.#relisten = setTimeout(() => this.listen(listener), RELISTEN_MS)
    }
    this.#listening = client
    client.on('error', retry).on('end', retry)
    client.on('notification', ({ payload = '' }) => {
      if (!payload.startsWith(this.#sender)) listener(readNews(payload.slice(this.#sender.length)))
    })
    client
      .connect()
      .then(() => client.query(`LISTEN ${CHANNEL}`))
      .catch(retry)
  }

  async close(): Promise<void> {
    this.#isClosed = true
    clearTimeout(this.#relisten)
    await Promise.allSettled([this.#listening?.end(), this.#pool.end(), this.#leasePool.end()])
  }
}

/** A host with several addresses fails with one error for each. */
const reasonOf = (error: unknown): string => causeOf(error instanceof AggregateError ? error.errors[0] : error)

function readNews(json: string): ClusterNews {
  try {
    return JSON.parse(json) ?? {}
  } catch {
    return {}
  }
}

function withoutSecrets(url: string): string {
  const parsed = URL.parse(url)
  return parsed ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : 'at that address'
}
