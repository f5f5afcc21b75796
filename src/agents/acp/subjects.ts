import type { ToolKind } from '@agentclientprotocol/sdk'
import { z } from 'zod'
import type { RuleSubject } from '../../runtime/agent/agent.ts'

/** No shell reads a list of words, so each must stay one word. */
const quoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`

const text = z.string().optional().catch(undefined)

/** The protocol leaves a call's input to the agent. These are the names that agents give its parts. */
const inputShape = z
  .object({
    command: z.union([z.string(), z.array(z.string()).transform((words) => words.map(quoted).join(' '))]).catch(''),
    workdir: text,
    cwd: text,
    directory: text,
    dir_path: text,
    path: text,
    filePath: text,
    filepath: text,
    file_path: text,
    files: z.array(z.object({ filePath: text, movePath: text })).catch([]),
  })
  .catch({ command: '', files: [] })

const ACCESS = { read: 'read', edit: 'edit', delete: 'write', move: 'write' } as const

/** What rules match in a request. If the agent doesn't say which command or file, the subject says so by being empty. */
export function subjectOf(kind: ToolKind, rawInput: unknown, shownPaths: readonly string[]): RuleSubject | undefined {
  const input = inputShape.parse(rawInput)
  if (kind === 'execute')
    return { command: input.command, cwd: input.workdir ?? input.cwd ?? input.directory ?? input.dir_path }
  if (kind === 'search') return input.path ? { paths: [input.path], access: 'read' } : undefined
  if (!(kind in ACCESS)) return undefined
  const patched = input.files.flatMap(({ filePath, movePath }) => [filePath, movePath])
  const paths = [...shownPaths, input.path, input.filePath, input.filepath, input.file_path, ...patched]
  return { paths: [...new Set(paths.flatMap((path) => path || []))], access: ACCESS[kind as keyof typeof ACCESS] }
}
