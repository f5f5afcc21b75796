import { resolve } from 'node:path'
import { fromFolder, realPath } from '../paths.ts'
import { filePart, unknownFile } from './files.ts'
import type { FoundPart } from './found-part.ts'
import { partsOfCommand } from './shell.ts'

/** A shell command or the files that a call touches, with the folder that relative paths and patterns start from. */
export type RuleSubject = { workdir?: string } & (
  | {
      command: string
      /** Where it starts, if not in `workdir`. */
      cwd?: string
    }
  /** An `edit` changes a file's text. A `write`, the default, may also replace, move or delete it. */
  | { paths: string[]; access?: 'read' | 'edit' | 'write' }
)

export const workdirOf = ({ workdir = '.' }: RuleSubject): string => realPath(resolve(workdir))

/** What a call does, for patterns to match. */
export function partsOf(subject: RuleSubject): FoundPart[] {
  const workdir = workdirOf(subject)
  if ('command' in subject) {
    if (subject.command.trim() === '')
      return [{ kind: 'command', words: [], text: 'its command', doubt: 'the agent does not say what that is' }]
    return partsOfCommand(subject.command, { workdir, cwd: resolve(workdir, subject.cwd ?? '.') })
  }
  const kind = subject.access === 'read' ? 'read' : 'write'
  if (subject.paths.length === 0) return [unknownFile(kind, 'its file', 'the agent does not say which that is')]
  // Some programs take `link/..` as the system does, and some take it off the path first.
  const paths = subject.paths.flatMap((path) => [fromFolder(workdir, path), resolve(workdir, path)])
  return [...new Set(paths)].map((path) => filePart(kind, path, workdir))
}

const MOST_DEPTH = 20

/** The texts among a call's arguments, or under one of them. With `scalars`, numbers and the like count too. */
export function textsIn(value: unknown, scalars = false, depth = 0): string[] {
  if (typeof value === 'string') return [value]
  if (typeof value !== 'object' || value === null) return scalars && value !== undefined ? [String(value)] : []
  if (depth > MOST_DEPTH) throw new Error('The arguments are too deeply nested for the rules to read.')
  return Object.values(value).flatMap((inner) => textsIn(inner, scalars, depth + 1))
}

/** The argument at a name such as `repo` or `options.force`. */
export function argumentAt(args: unknown, name: string): unknown {
  const own = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined
  return own(args, name) ?? name.split('.').reduce(own, args)
}
