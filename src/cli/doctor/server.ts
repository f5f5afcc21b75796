import { createClient } from '../../client/index.ts'
import type { Config } from '../../config/index.ts'
import { causeOf, hasCode, refuse } from '../../core/errors.ts'
import { may } from '../../core/people/rights.ts'
import { listen } from '../../server/listen.ts'
import { VERSION } from '../../version.ts'
import type { DataFolder } from '../data-folder.ts'
import { runningOn } from '../remote/address.ts'
import { type DiagnosisResult, failed, ok, warning } from './finding.ts'
import type { OwnToken } from './token.ts'

/** What the running server says of itself, or else whether one could start. */
export async function checkServer(
  data: DataFolder,
  config: Config,
  token: OwnToken | undefined,
): Promise<DiagnosisResult[]> {
  const url = runningOn(data)
  if (!url) return [await checkPort(config.server)]
  if (!token) return [warning(`It runs at ${url}. Set TURNWISE_TOKEN to see its problems too.`)]
  if (token.isRevoked) return [warning(`It runs at ${url}. A revoked token cannot see its problems.`)]
  const { version, problems, person } = await createClient({ url, token: token.text })
    .info()
    .catch((error: unknown) => {
      if (!hasCode(error, 'unauthorized')) throw error
      const cause = 'That token is for another server, or has expired or been revoked.'
      return refuse('unauthorized', `It runs at ${url}, and refuses the token from ${token.source}. ${cause}`)
    })
  const running =
    version === VERSION
      ? ok(`It runs at ${url}.`)
      : warning(`Version ${version} runs at ${url}. Restart it to run ${VERSION}.`)
  if (!may(person, 'read_internal')) return [running, warning("Use an operator's token to see its problems too.")]
  return [running, ...problems.map(({ message }) => failed(message))]
}

async function checkPort({ host, port }: Config['server']): Promise<DiagnosisResult> {
  try {
    await (await listen(host, port)).close()
    return ok(`None is running. "turnwise serve" can listen on ${host}:${port}.`)
  } catch (error) {
    return warning(causeOf(error))
  }
}
