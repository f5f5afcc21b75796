import { statSync } from 'node:fs'
import { idOfToken, REVOKED } from '../../runtime/people/tokens.ts'
import { Credentials, isIssuedToken } from '../../server/credentials.ts'
import type { DataFolder } from '../data-folder.ts'
import { ISSUED_NOT_OWN, revokedOwn } from '../own-token.ts'
import { storeAddress } from '../stores.ts'
import { type DiagnosisResult, failed, ok, warning } from './finding.ts'
import { hasRecord } from './store.ts'

const READABLE_BY_OTHERS = 0o044

/** The token that a server would start with. */
export interface OwnToken {
  text: string
  /** The variable or the file that it is in. */
  source: string
  isRevoked: boolean
}

export async function findToken(
  data: DataFolder,
  store: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<OwnToken | undefined> {
  const text = env.TURNWISE_TOKEN || data.readToken()
  if (!text) return undefined
  const source = env.TURNWISE_TOKEN ? 'TURNWISE_TOKEN' : data.tokenFile
  try {
    return { text, source, isRevoked: await hasRecord(storeAddress(store, data), REVOKED, idOfToken(text)) }
  } catch {
    // The store is new or older than these records, or its own check says what is wrong with it.
    return { text, source, isRevoked: false }
  }
}

export function checkToken(token: OwnToken | undefined, { tokenFile }: DataFolder): DiagnosisResult {
  if (!token) return ok('One will be made at the first start.')
  const { text, source, isRevoked } = token
  if (source !== tokenFile && isIssuedToken(text))
    return isRevoked ? failed(`The token from ${source} has been revoked. Get a new one.`) : warning(ISSUED_NOT_OWN)
  Credentials.check(text)
  if (source === tokenFile) {
    if (isRevoked) return warning(`The token in ${source} has been revoked. The server's next start replaces it.`)
    const isExposed = process.platform !== 'win32' && (statSync(source).mode & READABLE_BY_OTHERS) !== 0
    return isExposed ? warning(`Other users may read it: run "chmod 600 ${source}".`) : ok(source)
  }
  return isRevoked ? failed(revokedOwn(source)) : ok(`From ${source}.`)
}
