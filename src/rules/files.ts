import { relative, resolve } from 'node:path'
import { isWithin, realPath, withSlashes } from '../paths.ts'
import type { FoundPart } from './found-part.ts'

/** Git and this server run the commands that these files name, so writing them is as good as a shell. */
export const RUNS_COMMANDS = /(?:^|\/)(?:\.git(?:\/|$)|turnwise\.(?:ya?ml|json)$)/i
export const HOLDS_SECRETS =
  /(?:^|\/)(?:\.env(?![^/]*\.(?:example|sample)$)[^/]*$|\.(?:npmrc|netrc)$|\.(?:ssh|aws)\/|turnwise\.(?:ya?ml|json)$)/i

export const MAY_HOLD_SECRETS = 'it names a file that may hold secrets'
export const NAMES_COMMANDS = 'it changes a file that can name commands to run'

export const LONGEST_PATH = 4096

/** The part for a file at an absolute path. `workdir` has its links followed already. */
export function filePart(kind: 'read' | 'write', given: string, workdir: string): FoundPart {
  if (given.length > LONGEST_PATH) return unknownFile(kind, given, 'its path is too long')
  const nameOf = (path: string): string => withSlashes(isWithin(workdir, path) ? relative(workdir, path) || '.' : path)
  const real = realPath(given)
  const path = nameOf(real)
  const isSpecial = (kind === 'read' ? HOLDS_SECRETS : RUNS_COMMANDS).test(path)
  const caution = kind === 'read' ? MAY_HOLD_SECRETS : NAMES_COMMANDS
  return {
    kind,
    text: path,
    path,
    absolutePath: withSlashes(real),
    writtenPaths: [nameOf(resolve(given)), withSlashes(resolve(given))],
    caution: isSpecial ? caution : undefined,
  }
}

export const unknownFile = (kind: 'read' | 'write', text: string, doubt: string): FoundPart => ({
  kind,
  text,
  path: '',
  absolutePath: '',
  doubt,
})
