import { resolve } from 'node:path'
import type { Tool } from '../../runtime/agent.ts'
import { isAmong } from '../../sandbox/keys.ts'
import { realPath } from '../../sandbox/paths.ts'
import { type Sandbox, type SandboxOption, sandboxIn } from '../../sandbox/sandbox.ts'
import { type FileTools, type FileToolOptions as PlainOptions, fileTools as plainFileTools } from './files.ts'

export interface FileToolOptions extends PlainOptions, SandboxOption {}

/** Reading has no gate. Writing has the undo window, and shows a diff. Neither reaches what is hidden from commands. */
export function fileTools({ workdir = '.', sandbox, ...options }: FileToolOptions = {}): FileTools {
  return fileToolsIn(sandboxIn(workdir, sandbox), options)
}

/** They run in the server's own process, so they keep to the sandbox's lists themselves, even where it is off. */
export function fileToolsIn(
  sandbox: Sandbox,
  { offLimits = [], participants }: Omit<PlainOptions, 'workdir'>,
): FileTools {
  const { workdir } = sandbox
  const root = realPath(workdir)
  const within = sandbox.keys.hidden.filter((path) => isAmong([root], path))
  const tools = plainFileTools({ workdir, participants, offLimits: [...offLimits, ...within] })

  /** A store that was opened after these tools were made has added keys since. */
  function guarded(tool: Tool, writes: boolean): Tool {
    function check(args: unknown): void {
      const { path = '.' } = args as { path?: string }
      const real = realPath(resolve(workdir, path))
      if (isAmong(sandbox.keys.hidden, real)) throw new Error(`${path} is off limits: it belongs to the server.`)
      if (writes && sandbox.isReadOnly(real)) throw new Error(`${path} cannot be changed: the server runs that code.`)
    }
    return {
      ...tool,
      describe(args, context) {
        check(args)
        return tool.describe?.(args, context) ?? ''
      },
      run(args, context) {
        check(args)
        return tool.run(args, context)
      },
    }
  }
  return {
    read_file: guarded(tools.read_file, false),
    list_files: guarded(tools.list_files, false),
    write_file: guarded(tools.write_file, true),
    edit_file: guarded(tools.edit_file, true),
  }
}
