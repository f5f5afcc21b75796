import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import { z } from 'zod'
import type { Preview } from '../../core/vocabulary.ts'
import type { Tool } from '../../runtime/agent.ts'
import { capText } from '../../runtime/output.ts'
import type { Folder } from './folder.ts'
import { pathInput } from './reading.ts'
import { readText, writeText } from './text-file.ts'

const LONGEST_PREVIEW_CHARS = 100_000
/** The cost of a diff grows with the square of the lines that differ. */
const MOST_DIFFED_LINES = 1000
/** Git and this server run the commands that these files name, so writing them is as good as a shell. */
const RUNS_COMMANDS = /(?:^|\/)(?:\.git(?:\/|$)|turnwise\.(?:ya?ml|json)$)/i

const writeInput = z.object({ path: pathInput, content: z.string().describe('The whole text of the file.') })

export function writeFileTool(folder: Folder): Tool<z.output<typeof writeInput>> {
  return {
    description: 'Creates a text file in the working folder, or replaces all of one.',
    input: writeInput,
    ...changing(folder, 'write', (_, { content }) => content),
  }
}

const editInput = z.object({
  path: pathInput,
  oldText: z.string().min(1).describe('Exactly as it is in the file, with enough around it to occur only once.'),
  newText: z.string().describe('What replaces it.'),
  everywhere: z.boolean().optional().describe('Replace every occurrence.'),
})

export function editFileTool(folder: Folder): Tool<z.output<typeof editInput>> {
  return {
    description: 'Replaces a piece of text in a file in the working folder.',
    input: editInput,
    ...changing(folder, 'edit', replaceIn),
  }
}

function replaceIn(
  text: string | undefined,
  { path, oldText, newText, everywhere }: z.output<typeof editInput>,
): string {
  if (text === undefined) throw new Error(`There is no file ${path}.`)
  // Models write "\n" whatever the file uses.
  const isCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text)
  const inFileStyle = (piece: string): string => (isCrlf ? piece.replace(/\r?\n/g, '\r\n') : piece)
  const pieces = text.split(inFileStyle(oldText))
  if (pieces.length === 1)
    throw new Error(`${path} does not contain oldText. Read the file, and copy the text exactly.`)
  if (pieces.length > 2 && !everywhere)
    throw new Error(`${path} contains oldText ${pieces.length - 1} times. Quote more of it, or set everywhere.`)
  return pieces.join(inFileStyle(newText))
}

/** The path is located and the file read anew when the action runs: either may have changed behind the gate. */
function changing<Args extends { path: string }>(
  folder: Folder,
  verb: string,
  change: (before: string | undefined, args: Args) => string,
): Tool<Args> {
  const nameOf = ({ path }: Args): string => folder.nameOf(folder.locate(path))
  return {
    gate: (args) => (RUNS_COMMANDS.test(nameOf(args)) ? 'approve' : 'undo'),
    describe: (args) => `${verb} ${nameOf(args)}`,
    async preview(args) {
      const before = await readText(folder.locate(args.path))
      return diffOf(nameOf(args), before, change(before, args))
    },
    async run(args, { signal }) {
      const path = folder.locate(args.path)
      const before = await readText(path)
      signal.throwIfAborted()
      await writeText(path, change(before, args))
      return `${before === undefined ? 'Created' : 'Changed'} ${folder.nameOf(path)}.`
    },
  }
}

function diffOf(name: string, before: string | undefined, after: string): Preview {
  const oldName = before === undefined ? '/dev/null' : name
  const options = { context: 3, maxEditLength: MOST_DIFFED_LINES, headerOptions: FILE_HEADERS_ONLY }
  const patch =
    createTwoFilesPatch(oldName, name, before ?? '', after, undefined, undefined, options) ??
    `--- ${oldName}\n+++ ${name}\n${marked('-', before ?? '')}${marked('+', after)}`
  return { kind: 'diff', text: capText(patch, LONGEST_PREVIEW_CHARS) }
}

const marked = (sign: string, text: string): string =>
  (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => `${sign}${line}${line.endsWith('\n') ? '' : '\n'}`).join('')
