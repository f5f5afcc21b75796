import { join, relative } from 'node:path'
import { isWithin, realPath } from '../paths.ts'
import { entryAt, textAt } from './paths.ts'

// What Linux says of its mounts and sockets.

const unescaped = (field = ''): string =>
  field.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8)))

/** The paths, and every other under which the same files show because a disk is mounted twice, as in WSL. */
export function withAliases(paths: readonly string[]): string[] {
  const mounts = textAt('/proc/self/mountinfo')
    .trim()
    .split('\n')
    .map((line) => line.split(' '))
    .map(([, , device, root, at]) => ({ device, root: unescaped(root), at: unescaped(at) }))
    .sort((a, b) => a.at.length - b.at.length)
  const aliasesOf = (path: string): string[] => {
    const [own, entry] = [mounts.findLast(({ at }) => isWithin(at, path)), entryAt(path)]
    if (!own || !entry) return []
    const onDisk = join(own.root, relative(own.at, path))
    return mounts
      .filter(({ device, root }) => device === own.device && isWithin(root, onDisk))
      .map(({ root, at }) => join(at, relative(root, onDisk)))
      .filter((alias) => entryAt(alias)?.ino === entry.ino)
  }
  return [...new Set([...paths, ...paths.flatMap(aliasesOf)])]
}

/** The sockets in the file system that something listens on. A read-only mount doesn't keep anybody from using them. */
export function boundSockets(): string[] {
  const named = new Set(textAt('/proc/net/unix').match(/(?<=\d )\/.*/g))
  return [...named].map(realPath).filter((path) => entryAt(path)?.isSocket())
}
