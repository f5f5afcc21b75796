import type { Tool } from '../../runtime/agent.ts'
import { Folder } from './folder.ts'
import { listFilesTool, readFileTool } from './reading.ts'
import { editFileTool, writeFileTool } from './writing.ts'

export interface FileToolOptions {
  /** The folder that the tools are confined to. Default: the current one. */
  workdir?: string
  /** Files and folders in it that they must not reach, such as your database. */
  offLimits?: readonly string[]
}

export type FileTools = Record<'read_file' | 'list_files' | 'write_file' | 'edit_file', Tool>

/** Reading has no gate. Writing has the undo window, and shows a diff. */
export function fileTools({ workdir = '.', offLimits = [] }: FileToolOptions = {}): FileTools {
  const folder = new Folder(workdir, offLimits)
  return {
    read_file: readFileTool(folder),
    list_files: listFilesTool(folder),
    write_file: writeFileTool(folder),
    edit_file: editFileTool(folder),
  }
}
