import type { Client } from 'pg'
import { causeOf } from '../../core/errors.ts'
import { importOptional } from '../../optional.ts'
import { FORMAT_VERSION } from '../../stores/postgres/format.ts'
import { type DiagnosisResult, failed, ok } from './finding.ts'

const ANSWER_MS = 10_000

interface Facts {
  encoding: string
  isReadOnly: boolean
  mayCreate: boolean | null
  hasTables: boolean
}

const FACTS = `SELECT
  current_setting('server_encoding') AS encoding,
  current_setting('transaction_read_only') = 'on' AS "isReadOnly",
  has_schema_privilege(current_schema(), 'CREATE') AS "mayCreate",
  to_regclass('turnwise_format') IS NOT NULL AS "hasTables"`

export async function clientFor(url: string): Promise<Client> {
  const pg = await importOptional('pg', () => import('pg'), 'The PostgreSQL store')
  return new pg.Client({ connectionString: url, connectionTimeoutMillis: ANSWER_MS, query_timeout: ANSWER_MS })
}

export async function hasPostgresRecord(url: string, space: string, key: string): Promise<boolean> {
  const client = await clientFor(url)
  try {
    await client.connect()
    const { rows } = await client.query('SELECT 1 FROM turnwise_records WHERE space = $1 AND key = $2', [space, key])
    return rows.length > 0
  } finally {
    await client.end()
  }
}

export async function checkPostgres(url: string): Promise<DiagnosisResult> {
  const client = await clientFor(url)
  // The address itself may hold a password.
  const name = `PostgreSQL at ${client.host}:${client.port}/${client.database}`
  try {
    await client.connect()
    return await inspect(client, name)
  } catch (error) {
    return failed(`${name}: ${causeOf(error)}. Check the address, the password, and that it runs.`)
  } finally {
    await client.end()
  }
}

async function inspect(client: Client, name: string): Promise<DiagnosisResult> {
  const [facts] = (await client.query<Facts>(FACTS)).rows
  if (facts?.encoding !== 'UTF8') return failed(`${name} is not in UTF8. Create a database with ENCODING 'UTF8'.`)
  if (facts.isReadOnly) return failed(`${name} is read-only. Name the primary.`)
  if (!facts.mayCreate) return failed(`${name} doesn't let this user create tables. Grant CREATE on its schema.`)
  if (!facts.hasTables) return ok(`${name} answers, and will get its tables at the first start.`)
  const [format] = (await client.query<{ version: number }>('SELECT max(version) AS version FROM turnwise_format')).rows
  if ((format?.version ?? 0) > FORMAT_VERSION)
    return failed(`${name} was written by a newer Turnwise. Upgrade Turnwise.`)
  return ok(`${name} answers.`)
}
