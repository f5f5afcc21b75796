import { existsSync, readlinkSync } from 'node:fs'
import { getCompileCacheDir } from 'node:module'
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import type { Config } from '../config/index.ts'
import { realPath } from '../paths.ts'
import type { Keys } from './keys.ts'
import { entryAt, foldersAbove, textAt } from './paths.ts'

// Where the keys are: those of a config, of each kind of store, and of the process itself.

export const DEFAULT_CONFIG_FILES = ['turnwise.yaml', 'turnwise.yml', 'turnwise.json']

const USUAL_ENV_FILES = ['.env', '.env.local', '.envrc']
const POSTGRES_SOCKET_FOLDERS = ['/run/postgresql', '/var/run/postgresql', '/tmp']
const POSTGRES_VARIABLES = ['PGPASSWORD', 'PGPASSFILE', 'PGSSLKEY', 'PGSSLPASSWORD']

export const variablesIn = (text: string): string[] =>
  [...text.matchAll(/\$\{(\w+)/g)].flatMap(([, name]) => name ?? [])

/** `written` is the config as it was given, with each `${NAME}` still in it. */
export function keysOfConfig(config: Config, written: string): Partial<Keys> {
  const variables = variablesIn(written)
  const files = [config.questions.dir ?? (config.questions.channels && 'questions'), config.googleChat?.credentials]
  const hidden = files.flatMap((path) => (path ? [resolve(config.dir, path)] : []))
  return { variables, hidden: [...hidden, ...envFilesIn([config.dir, resolve('.')], variables)] }
}

/** We load none of these, but a shell or `dotenv` may have. One that sets none of our variables is the project's own. */
function envFilesIn(folders: string[], variables: string[]): string[] {
  const setsOurs = new RegExp(`^\\s*(?:export\\s+)?(?:${['TURNWISE_\\w+', ...variables].join('|')})\\s*[=:]`, 'm')
  const files = folders.flatMap((folder) => USUAL_ENV_FILES.map((name) => join(folder, name)))
  return files.filter((file) => !entryAt(file)?.isFIFO() && setsOurs.test(textAt(file)))
}

export function keysOfSqlite(path: string): Partial<Keys> {
  const real = realPath(resolve(path))
  // SQLite would play a journal back into the database at the next start.
  return { hidden: [path, ...['-wal', '-shm', '.lock'].map((end) => real + end)], reserved: [`${real}-journal`] }
}

export function keysOfPostgres(url: string, env: NodeJS.ProcessEnv = process.env): Partial<Keys> {
  const { host, port, query } = postgresAddress(url, env)
  const isHere = /^(?:\/|localhost$|127\.|\[?::1)/.test(host)
  const folders = isHere ? [...(host.startsWith('/') ? [host] : []), ...POSTGRES_SOCKET_FOLDERS] : []
  const holders = Object.keys(env).filter((name) => env[name] === url)
  return {
    hidden: [
      ...folders.map((folder) => join(folder, `.s.PGSQL.${port}`)),
      ...[passwordFile(env), query.get('sslkey'), env.PGSSLKEY].flatMap((path) => path || []),
    ],
    variables: [...POSTGRES_VARIABLES, ...holders],
  }
}

/** A command that is not confined has the network, so only a secret keeps it out of a database that listens there. */
export function isOpenPostgres(url: string, env: NodeJS.ProcessEnv = process.env): boolean {
  const { host, password, query } = postgresAddress(url, env)
  const hasSecret = password || env.PGPASSWORD || query.has('sslkey') || existsSync(passwordFile(env))
  return !host.startsWith('/') && !hasSecret
}

const passwordFile = (env: NodeJS.ProcessEnv): string => env.PGPASSFILE || join(homedir(), '.pgpass')

function postgresAddress(
  url: string,
  env: NodeJS.ProcessEnv,
): { host: string; port: string; password: string; query: URLSearchParams } {
  // An address may have a user and no host, which is no URL.
  const parsed = URL.parse(url) ?? URL.parse(url.replace('@/', '@localhost/'))
  const query = parsed?.searchParams ?? new URLSearchParams()
  return {
    host: query.get('host') || parsed?.hostname.replace(/%2f/gi, '/') || env.PGHOST || 'localhost',
    port: query.get('port') || parsed?.port || env.PGPORT || '5432',
    password: query.get('password') || parsed?.password || '',
    query,
  }
}

/** What any process that uses Turnwise has, whether or not it tells us more. */
export function keysOfProcess(): Partial<Keys> {
  const envFiles = [...process.execArgv.join('\0').matchAll(/(?:^|\0)--env-file(?:-if-exists)?[=\0]([^\0]+)/g)]
  const code = [...ownCode(), process.execPath, process.argv[1], getCompileCacheDir()]
  return {
    hidden: ['.turnwise', ...DEFAULT_CONFIG_FILES],
    reserved: envFiles.flatMap(([, path]) => path ?? []),
    readOnly: code.flatMap((path) => (path && entryAt(path) && !entryAt(join(path, 'package.json')) ? [path] : [])),
  }
}

/** Our own files, and the packages that we may load at any time. */
function ownCode(): string[] {
  const steps = [import.meta.filename, ...foldersAbove(import.meta.filename)]
  const code = steps.find((path) => existsSync(join(dirname(path), 'package.json'))) ?? import.meta.filename
  const installedIn = steps.findLast((path) => basename(path) === 'node_modules')
  return installedIn ? [installedIn] : [code, join(dirname(code), 'node_modules')]
}

/** The files that our output goes to, as with `turnwise serve > log`. The console's link in it holds the token. */
export function outputFiles(): string[] {
  if (process.platform !== 'linux') return []
  return [1, 2].map((fd) => readlinkSync(`/proc/self/fd/${fd}`)).filter((path) => entryAt(path)?.isFile())
}
