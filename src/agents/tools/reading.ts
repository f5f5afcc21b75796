import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { HOLDS_SECRETS } from '../../rules/files.ts'
import type { Tool } from '../../runtime/agent/agent.ts'
import type { ReachableFolder } from './folder.ts'
import { inFolder } from './held-folder.ts'
import { linesOf } from './line-ends.ts'
import type { SeenFiles } from './seen-files.ts'
import { readText } from './text-file.ts'

const MOST_CHARS = 30_000
const MOST_ENTRIES = 500
const NEVER_ENTERED = new Set(['.git', 'node_modules'])

export const pathInput = z.string().min(1).describe('Relative to the working folder.')

const readInput = z.object({
  path: pathInput,
  fromLine: z.int().positive().optional().describe('Default: 1.'),
  fromColumn: z.int().positive().optional().describe('Where to go on in a very long line.'),
})

export function readFileTool(folder: ReachableFolder, seen: SeenFiles): Tool<z.output<typeof readInput>> {
  return {
    description: 'Reads a text file in the working folder. A long file comes a page at a time.',
    input: readInput,
    gate: ({ path }) => (HOLDS_SECRETS.test(folder.nameOf(folder.locate(path))) ? 'approve' : 'none'),
    readOnly: true,
    idempotent: true,
    subject: ({ path }) => folder.subjectOf(path, 'read'),
    describe: ({ path }) => `read ${folder.nameOf(folder.locate(path))}`,
    async run({ path, fromLine = 1, fromColumn = 1 }, { sessionId }) {
      const located = folder.locate(path)
      const file = await readText(located)
      // A later page doesn't show what has changed on the earlier ones.
      if ((fromLine === 1 && fromColumn === 1) || !seen.hasChanged(sessionId, located, file?.bytes))
        seen.note(sessionId, located, file?.bytes)
      if (!file) throw new Error(`There is no file ${path}.`)
      return pageOf(linesOf(file.text), fromLine, fromColumn)
    },
  }
}

function pageOf(lines: readonly string[], fromLine: number, fromColumn: number): string {
  const first = lines[fromLine - 1]
  if (first === undefined) throw new Error(`The file ends at line ${lines.length}.`)
  if (fromColumn > Math.max(1, first.length)) throw new Error(`Line ${fromLine} ends at column ${first.length}.`)
  let page = first.slice(fromColumn - 1)
  if (page.length > MOST_CHARS) {
    // Half of an emoji would be lost on both pages.
    const part = page.slice(0, MOST_CHARS).replace(/[\ud800-\udbff]$/, '')
    return `${part}[Line ${fromLine} goes on. Read on with fromLine ${fromLine} and fromColumn ${fromColumn + part.length}.]`
  }
  for (const [index, line] of lines.slice(fromLine).entries()) {
    if (page.length + line.length > MOST_CHARS)
      return `${page}[The file has ${lines.length} lines. Read on with fromLine ${fromLine + index + 1}.]`
    page += line
  }
  return page
}

const listInput = z.object({
  path: pathInput.optional(),
  depth: z.int().min(1).max(10).optional().describe('How many levels to list. Default: 2.'),
})

export function listFilesTool(folder: ReachableFolder): Tool<z.output<typeof listInput>> {
  return {
    description: 'Lists the working folder, or a folder in it. Folders end with "/", and links with "@".',
    input: listInput,
    gate: 'none',
    readOnly: true,
    idempotent: true,
    subject: ({ path = '.' }) => folder.subjectOf(path, 'read'),
    describe: ({ path = '.' }) => `list ${folder.nameOf(folder.locate(path))}`,
    async run({ path = '.', depth = 2 }) {
      const names: string[] = []
      for await (const name of walk(folder, folder.locate(path), depth)) {
        if (names.length === MOST_ENTRIES) return `${names.sort().join('\n')}\n[There are more. List a smaller folder.]`
        names.push(name)
      }
      return names.sort().join('\n') || '[The folder is empty.]'
    },
  }
}

/** Level by level, so that a list that is cut short still shows the top. Links are never followed. */
async function* walk(folder: ReachableFolder, top: string, depth: number): AsyncGenerator<string> {
  const queue = [{ dir: top, level: 1 }]
  for (const { dir, level } of queue) {
    const entries = await inFolder(dir, (held) => readdir(held, { withFileTypes: true })).catch((error: unknown) =>
      dir === top ? Promise.reject(error) : [],
    )
    for (const entry of entries) {
      const path = join(dir, entry.name)
      if (folder.isOffLimits(path)) continue
      yield folder.nameOf(path) + (entry.isDirectory() ? '/' : entry.isSymbolicLink() ? '@' : '')
      if (entry.isDirectory() && level < depth && !NEVER_ENTERED.has(entry.name))
        queue.push({ dir: path, level: level + 1 })
    }
  }
}
