import { access, constants, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { Config } from '../config/index.ts'
import { causeOf } from '../core/errors.ts'
import { questionsFolder, SERVICES } from './configured.ts'

type Probes = Record<string, () => Promise<string>>

export interface ChannelCheck {
  name: string
  ok: boolean
  detail: string
}

/** Tries each configured channel, and says what to fix. It writes nothing and alerts nobody. */
export async function checkChannels(config: Config): Promise<ChannelCheck[]> {
  const folder = questionsFolder(config)
  const probes: Probes = folder ? { 'Question files': () => checkFolder(folder) } : {}
  for (const { title, open } of SERVICES) {
    const failed = (error: unknown): Probes => ({ [title]: () => Promise.reject(error) })
    Object.assign(probes, await open(config)?.then((channel) => channel.checks?.(), failed))
  }
  return Promise.all(
    Object.entries(probes).map(([name, probe]) =>
      probe().then(
        (detail) => ({ name, ok: true, detail }),
        (error: unknown) => ({ name, ok: false, detail: causeOf(error) }),
      ),
    ),
  )
}

/** A folder that is missing is made at the start, so then its nearest ancestor is what counts. */
async function checkFolder(folder: string, path = folder): Promise<string> {
  const stats = await stat(path).catch(() => undefined)
  if (!stats && dirname(path) !== path) return checkFolder(folder, dirname(path))
  const isWritable = await access(path, constants.W_OK).then(
    () => stats?.isDirectory(),
    () => false,
  )
  if (!isWritable) throw new Error(`${path} is not a writable folder. Change that, or set questions.dir.`)
  return path === folder ? `${folder} is writable.` : `${folder} will be made at the start.`
}
