import type { Tool } from '../../runtime/agent/agent.ts'
import { type Guard, ReachableFolder } from './folder.ts'
import { forParticipants } from './participants.ts'
import { listFilesTool, readFileTool } from './reading.ts'
import { SeenFiles } from './seen-files.ts'
import { requireNamesAmong } from './tool-name.ts'
import { editFileTool, writeFileTool } from './writing.ts'

export interface PlainFileToolOptions {
  /** The folder that the tools are confined to. Default: the current one. */
  workdir?: string
  /** Files and folders in it that they must not reach, such as your database. */
  offLimits?: readonly string[]
  /** Those that a participant's turn may use. Default: none. */
  participants?: readonly (keyof FileTools)[]
}

export type FileTools = Record<'read_file' | 'list_files' | 'write_file' | 'edit_file', Tool>

const WORDING: Record<keyof FileTools, string> = {
  read_file: 'read a file',
  list_files: 'look for a file',
  write_file: 'write a file',
  edit_file: 'change a file',
}

/** Reading has no gate. Writing has the undo window, and shows a diff. */
export function plainFileTools(
  { workdir = '.', offLimits = [], participants = [] }: PlainFileToolOptions = {},
  guards: { reading?: Guard; writing?: Guard } = {},
): FileTools {
  requireNamesAmong(Object.keys(WORDING), participants, 'participants')
  const readable = new ReachableFolder(workdir, offLimits, guards.reading)
  const writable = new ReachableFolder(workdir, offLimits, guards.writing)
  const seen = new SeenFiles()
  const audienceOf = (name: keyof FileTools): Partial<Tool> =>
    forParticipants(participants.includes(name), WORDING[name])
  return {
    read_file: { ...audienceOf('read_file'), ...readFileTool(readable, seen) },
    list_files: { ...audienceOf('list_files'), ...listFilesTool(readable) },
    write_file: { ...audienceOf('write_file'), ...writeFileTool(writable, seen) },
    edit_file: { ...audienceOf('edit_file'), ...editFileTool(writable, seen) },
  }
}
