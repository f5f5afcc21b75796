import { existsSync, readlinkSync, realpathSync } from 'node:fs'
import { isAbsolute, join, parse, relative, resolve, sep } from 'node:path'
import type { FoundPart } from './found-part.ts'

/** Git and this server run the commands that these files name, so writing them is as good as a shell. */
export const RUNS_COMMANDS = /(?:^|\/)(?:\.git(?:\/|$)|turnwise\.(?:ya?ml|json)$)/i
export const HOLDS_SECRETS =
  /(?:^|\/)(?:\.env(?![^/]*\.(?:example|sample)$)[^/]*$|\.(?:npmrc|netrc)$|\.(?:ssh|aws)\/|turnwise\.(?:ya?ml|json)$)/i

export const MAY_HOLD_SECRETS = 'it names a file that may hold secrets'
export const NAMES_COMMANDS = 'it changes a file that can name commands to run'

/** As many as Linux follows. */
const MOST_LINKS = 40
export const LONGEST_PATH = 4096

const withSlashes = (path: string): string => path.replaceAll(sep, '/')

export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** Not `resolve`: to the system, `link/..` is the folder above the link's target. */
export const fromFolder = (folder: string, path: string): string => (isAbsolute(path) ? path : folder + sep + path)

/** Where an absolute path leads, also if there is no such file yet, or only a link to none. */
export function followLinks(path: string, links = { left: MOST_LINKS }): string {
  if (existsSync(path)) return realpathSync.native(path)
  const { root } = parse(path)
  const names = withSlashes(path.slice(root.length)).split('/')
  let reached = root
  for (const [index, name] of names.entries()) {
    const next = join(reached, name)
    if (existsSync(next)) {
      reached = realpathSync.native(next)
      continue
    }
    const target = linkTarget(next)
    const rest = names.slice(index + 1)
    // The command may make the missing folder first, and `..` then leads back to what is there.
    const goesOn = target !== undefined || rest.includes('..')
    if (!goesOn || links.left-- <= 0) return join(next, ...rest)
    return followLinks(
      target === undefined ? join(next, ...rest) : [fromFolder(reached, target), ...rest].join(sep),
      links,
    )
  }
  return reached
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path)
  } catch {
    return undefined
  }
}

/** The part for a file at an absolute path. `workdir` has its links followed already. */
export function filePart(kind: 'read' | 'write', given: string, workdir: string): FoundPart {
  if (given.length > LONGEST_PATH) return unknownFile(kind, given, 'its path is too long')
  const nameOf = (path: string): string => withSlashes(contains(workdir, path) ? relative(workdir, path) || '.' : path)
  const real = followLinks(given)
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
