import { readlinkSync, realpathSync } from 'node:fs'
import { isAbsolute, join, parse, relative, sep } from 'node:path'

// The rules, the sandbox and the checkpoints must agree on where a path leads, so they all ask here.

/** As many as Linux follows. */
export const MOST_LINKS = 40

export const withSlashes = (path: string): string => path.replaceAll(sep, '/')

/** Whether `path` is `folder` or lies in it. No link is followed. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** Not `resolve`: to the system, `link/..` is the folder above the link's target. */
export const fromFolder = (folder: string, path: string): string => (isAbsolute(path) ? path : folder + sep + path)

/** Where a write to this path would land: also if there is no such file yet, or only a link to none. */
export const realPath = (path: string): string =>
  follow(isAbsolute(path) ? path : fromFolder(process.cwd(), path), MOST_LINKS)

function follow(path: string, linksLeft: number): string {
  const whole = attempt(realpathSync.native, path)
  if (whole !== undefined) return whole
  const { root } = parse(path)
  const names = withSlashes(path.slice(root.length)).split('/')
  let reached = root
  for (const [index, name] of names.entries()) {
    const next = join(reached, name)
    const real = attempt(realpathSync.native, next)
    if (real !== undefined) {
      reached = real
      continue
    }
    const target = attempt(readlinkSync, next)
    const rest = names.slice(index + 1)
    // A command may make the missing folder first, and `..` then leads back to what is there.
    const goesOn = target !== undefined || rest.includes('..')
    if (!goesOn || linksLeft === 0) return join(next, ...rest)
    const onward = target === undefined ? join(next, ...rest) : [fromFolder(reached, target), ...rest].join(sep)
    return follow(onward, linksLeft - 1)
  }
  return reached
}

function attempt(read: (path: string) => string, path: string): string | undefined {
  try {
    return read(path)
  } catch {
    return undefined
  }
}
