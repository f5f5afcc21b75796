import { accessSync, constants, statSync } from 'node:fs'
import { basename, delimiter, resolve } from 'node:path'
import type { Config } from '../../config/index.ts'
import { refuse } from '../../core/errors.ts'

/** How to start the agent's process. */
export interface Launch {
  name: string
  program: string
  args: string[]
  cwd: string
  env: NodeJS.ProcessEnv
}

/** Refuses a command that cannot work at the start, rather than at the first turn. */
export function launchOf({ acp, dir, workdir }: Config, command: string[]): Launch {
  const [name, ...args] = command.length > 0 ? command : acp.command
  if (!name) {
    refuse(
      'invalid_config',
      'Give the command that starts the agent, as in "turnwise serve --agent acp -- opencode acp", or set acp.command.',
    )
  }
  const cwd = workdir === undefined ? process.cwd() : resolve(dir, workdir)
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    refuse('invalid_config', `workdir: there is no folder ${cwd}, so make it or name another.`)
  }
  // The agent needs its provider's keys, but with our token it could approve its own requests.
  const inherited = Object.entries(process.env).filter(([key]) => !key.startsWith('TURNWISE_'))
  const env = { ...Object.fromEntries(inherited), ...acp.env }
  const base = command.length > 0 ? process.cwd() : dir
  const folders = name === basename(name) ? (env.PATH ?? '').split(delimiter) : [base]
  const program = folders.map((folder) => resolve(folder, name)).find(isProgram)
  if (!program) refuse('invalid_config', `There is no program "${name}" to run: install it, or give its full path.`)
  return { name: basename(name), program, args, cwd, env }
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
