import { statSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import type { ToolKind } from '@agentclientprotocol/sdk'
import type { Config } from '../../config/index.ts'
import { refuse } from '../../core/errors.ts'
import type { Enclosure } from '../../sandbox/enclosure.ts'
import { findProgram } from '../../sandbox/paths.ts'
import { Sandbox, settingOf } from '../../sandbox/sandbox.ts'
import { serversVariables, withoutSecrets } from '../tools/environment.ts'
import { isProvidersVariable, prepareSettingsFolder, recordFolders } from './homes.ts'

/** How to start the agent's process. */
export interface Launch {
  name: string
  program: string
  args: string[]
  cwd: string
  /** What it gets beside the harmless part of our environment. */
  env: NodeJS.ProcessEnv
  /** The variables that it gets although they look like secrets. */
  passEnv: string[]
  sandbox: Sandbox
  /** What it may write beside the working folder. */
  writable: string[]
  /** Whether it asks about this call only so that the rules can see it, and would otherwise just make it. */
  asksOnlyForRules?(kind: ToolKind, paths: readonly string[]): boolean
}

/** Refuses a command that cannot work at the start, rather than at the first turn. */
export function launchOf(config: Config, command: string[]): Launch {
  const { acp, dir, workdir, tools } = config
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
  const env = { ...process.env, ...acp.env }
  const base = command.length > 0 ? process.cwd() : dir
  const program = findProgram(name, env.PATH ?? '', base)
  if (!program) refuse('invalid_config', `There is no program "${name}" to run: install it, or give its full path.`)
  const sandbox = new Sandbox(cwd, settingOf(config))
  if (sandbox.confinement() === 'confined') prepareSettingsFolder([name, ...args], env)
  const writable = recordFolders([name, ...args], env)
  return { name: basename(name), program, args, cwd, env: acp.env, passEnv: tools.passEnv, sandbox, writable }
}

/** Its model is called from inside the sandbox too, which is easy to overlook. */
export function unreachableModelNotice(name: string, sandbox: Sandbox): string | undefined {
  const isCutOff = sandbox.setting && sandbox.confinement() === 'confined' && sandbox.setting.hosts.length === 0
  return isCutOff ? `${name} is confined, and reaches its model only if sandbox.hosts lists it.` : undefined
}

/** One run of it, in its sandbox. */
export async function encloseLaunch(launch: Launch, wantsLifeline: boolean): Promise<Enclosure> {
  const { name, program, args, cwd, passEnv, sandbox, writable } = launch
  const isServers = serversVariables(process.env)
  const forItsModel = Object.keys(process.env).filter((key) => isProvidersVariable(key) && !isServers(key))
  const env = { ...withoutSecrets(process.env, [...passEnv, ...forItsModel]), ...launch.env }
  return sandbox.enclose({ program, args, cwd, env }, { name, writable, wantsLifeline })
}
