import { statSync } from 'node:fs'
import { join } from 'node:path'
import { createClient } from '../../client/index.ts'
import type { Config } from '../../config/index.ts'
import { causeOf } from '../../core/errors.ts'
import { Credentials } from '../../server/credentials.ts'
import { listen } from '../../server/listen.ts'
import { VERSION } from '../../version.ts'
import type { DataFolder } from '../data-folder.ts'
import { runningOn } from '../remote/connect.ts'
import { failed, ok, type Result, warning } from './finding.ts'

const READABLE_BY_OTHERS = 0o044

export function checkToken(data: DataFolder, env: NodeJS.ProcessEnv): Result {
  const token = env.TURNWISE_TOKEN || data.readToken()
  if (!token) return ok('One will be made at the first start.')
  Credentials.check(token)
  if (env.TURNWISE_TOKEN) return ok('From TURNWISE_TOKEN.')
  const path = join(data.dir, 'token')
  const isExposed = process.platform !== 'win32' && (statSync(path).mode & READABLE_BY_OTHERS) !== 0
  return isExposed ? warning(`Other users may read it: run "chmod 600 ${path}".`) : ok(path)
}

/** What the running server says of itself, or else whether one could start. */
export async function checkServer(data: DataFolder, config: Config, env: NodeJS.ProcessEnv): Promise<Result[]> {
  const url = runningOn(data)
  if (!url) return [await checkPort(config.server)]
  const token = env.TURNWISE_TOKEN || data.readToken()
  if (!token) return [warning(`It runs at ${url}. Set TURNWISE_TOKEN to see its problems too.`)]
  const { version, problems } = await createClient({ url, token }).info()
  const running =
    version === VERSION
      ? ok(`It runs at ${url}.`)
      : warning(`Version ${version} runs at ${url}. Restart it to run ${VERSION}.`)
  return [running, ...problems.map(({ message }) => failed(message))]
}

async function checkPort({ host, port }: Config['server']): Promise<Result> {
  try {
    await (await listen(host, port)).close()
    return ok(`None is running. "turnwise serve" can listen on ${host}:${port}.`)
  } catch (error) {
    return warning(causeOf(error))
  }
}
