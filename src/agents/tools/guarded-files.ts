import { realPath } from '../../paths.ts'
import { isAmong } from '../../sandbox/keys.ts'
import { type Sandbox, type SandboxOption, sandboxIn } from '../../sandbox/sandbox.ts'
import { type FileTools, type PlainFileToolOptions, plainFileTools } from './files.ts'

export interface FileToolOptions extends PlainFileToolOptions, SandboxOption {}

/** Reading has no gate. Writing has the undo window, and shows a diff. Neither reaches what is hidden from commands. */
export function fileTools({ workdir = '.', sandbox, ...options }: FileToolOptions = {}): FileTools {
  return fileToolsIn(sandboxIn(workdir, sandbox), options)
}

/** They run in the server's own process, so they keep to the sandbox's lists themselves, even where it is off. */
export function fileToolsIn(
  sandbox: Sandbox,
  { offLimits = [], participants }: Omit<PlainFileToolOptions, 'workdir'>,
): FileTools {
  const { workdir } = sandbox
  const root = realPath(workdir)
  const within = sandbox.keys.hidden.filter((path) => isAmong([root], path))

  /** A store that was opened after these tools were made has added keys since. */
  function reading(real: string, path: string): void {
    if (isAmong(sandbox.keys.hidden, real)) throw new Error(`${path} is off limits: it belongs to the server.`)
  }
  function writing(real: string, path: string): void {
    reading(real, path)
    if (sandbox.isReadOnly(real)) throw new Error(`${path} cannot be changed: the server runs that code.`)
  }
  return plainFileTools({ workdir, participants, offLimits: [...offLimits, ...within] }, { reading, writing })
}
