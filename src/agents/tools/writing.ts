import { z } from 'zod'
import { RUNS_COMMANDS } from '../../rules/files.ts'
import type { Tool } from '../../runtime/agent/agent.ts'
import { changeIn, diffOf } from './file-diff.ts'
import type { ReachableFolder } from './folder.ts'
import { replaceAll, withLineEndsOf } from './line-ends.ts'
import { pathInput } from './reading.ts'
import type { SeenFiles } from './seen-files.ts'
import { encode, readText, replaceFile, type TextFile, withoutMark } from './text-file.ts'

const READ_AGAIN = 'Nothing was written. Read it again from its start, and keep those changes.'

/** What a call would do to the file as it is now. */
interface Change {
  path: string
  name: string
  before: TextFile | undefined
  text: string
  bytes: Buffer
}

const previewOf = ({ name, before, text }: Change): string => diffOf(name, before?.text, text)

const writeInput = z.object({
  path: pathInput,
  content: z.string().describe('The whole text of the file.'),
  asGiven: z
    .boolean()
    .optional()
    .describe("Set it to drop an existing file's line ends and encoding, which are otherwise kept."),
})
type WriteArgs = z.output<typeof writeInput>

export function writeFileTool(folder: ReachableFolder, seen: SeenFiles): Tool<WriteArgs> {
  async function plan(args: WriteArgs, sessionId: string): Promise<Change> {
    const found = await find(folder, args.path)
    const { path, name, before } = found
    const form = args.asGiven ? undefined : before
    const content = form?.marked ? withoutMark(args.content) : args.content
    const text = withLineEndsOf(form?.text ?? '', content)
    const bytes = encode(text, form?.marked)
    if (before && !bytes.equals(before.bytes) && seen.hasChanged(sessionId, path, before.bytes))
      throw new Error(`${name} has changed since you last saw it. ${READ_AGAIN}`)
    return { ...found, text, bytes }
  }
  return {
    description: 'Creates a text file in the working folder, or replaces all of one.',
    input: writeInput,
    ...changing(folder, 'write'),
    preview: async (args, { sessionId }) => ({ kind: 'diff', text: previewOf(await plan(args, sessionId)) }),
    async run(args, { sessionId, signal, earlierPreview }) {
      const change = await plan(args, sessionId)
      // In auto mode or under an allowance nobody was shown the diff, so the runtime has not compared it.
      if (earlierPreview !== undefined && earlierPreview !== previewOf(change) && change.before?.text !== change.text)
        throw new Error(`${change.name} has changed since this write was proposed. ${READ_AGAIN}`)
      const report = await apply(change, signal)
      seen.note(sessionId, change.path, change.bytes)
      return report
    },
  }
}

const editInput = z.object({
  path: pathInput,
  oldText: z.string().min(1).describe('Exactly as it is in the file, with enough around it to occur only once.'),
  newText: z.string().describe('What replaces it.'),
  everywhere: z.boolean().optional().describe('Replace every occurrence.'),
})
type EditArgs = z.output<typeof editInput>

export function editFileTool(folder: ReachableFolder, seen: SeenFiles): Tool<EditArgs> {
  async function plan(args: EditArgs): Promise<Change> {
    const found = await find(folder, args.path)
    const { before } = found
    if (!before) throw new Error(`There is no file ${args.path}.`)
    const { text, count } = replaceAll(before.text, args.oldText, args.newText)
    if (count === 0) throw new Error(`${args.path} does not contain oldText. Read the file, and copy the text exactly.`)
    if (count > 1 && !args.everywhere)
      throw new Error(`${args.path} contains oldText ${count} times. Quote more of it, or set everywhere.`)
    return { ...found, text, bytes: encode(text, before.marked) }
  }
  return {
    description: 'Replaces a piece of text in a file in the working folder. Its line ends need not match.',
    input: editInput,
    ...changing(folder, 'edit'),
    async preview(args, { earlierPreview }) {
      const text = previewOf(await plan(args))
      // An edit leaves the rest of the file alone, so a change there is no reason to ask again.
      const stillHolds = earlierPreview !== undefined && changeIn(earlierPreview) === changeIn(text)
      return { kind: 'diff', text: stillHolds ? earlierPreview : text }
    },
    async run(args, { sessionId, signal }) {
      const change = await plan(args)
      const report = await apply(change, signal)
      // An edit doesn't show the agent what others have changed.
      if (!seen.hasChanged(sessionId, change.path, change.before?.bytes))
        seen.note(sessionId, change.path, change.bytes)
      return report
    },
  }
}

function changing(
  folder: ReachableFolder,
  verb: 'write' | 'edit',
): Pick<Tool<{ path: string }>, 'gate' | 'subject' | 'describe'> {
  const nameOf = ({ path }: { path: string }): string => folder.nameOf(folder.locate(path))
  return {
    gate: (args) => (RUNS_COMMANDS.test(nameOf(args)) ? 'approve' : 'undo'),
    subject: ({ path }) => folder.subjectOf(path, verb),
    describe: (args) => `${verb} ${nameOf(args)}`,
  }
}

/** The path is located and the file read anew each time: either may have changed behind the gate. */
async function find(folder: ReachableFolder, given: string): Promise<Pick<Change, 'path' | 'name' | 'before'>> {
  const path = folder.locate(given)
  return { path, name: folder.nameOf(path), before: await readText(path) }
}

async function apply({ path, name, before, bytes }: Change, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted()
  if (before?.bytes.equals(bytes)) return `${name} already had that text, so nothing changed.`
  await replaceFile(path, bytes, before?.bytes)
  return `${before ? 'Changed' : 'Created'} ${name}.`
}
