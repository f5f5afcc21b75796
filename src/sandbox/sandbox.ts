import { basename, resolve } from 'node:path'
import { type Config, parseConfig } from '../config/index.ts'
import { KEYS_ONLY, type SandboxDetails, type SandboxInput, type SandboxSetting } from '../config/sandbox.ts'
import type { Confinement } from '../core/vocabulary.ts'
import { isWithin, realPath } from '../paths.ts'
import type { AgentHost } from '../runtime/agent/agent.ts'
import { type Enclosure, enclose, type Program, unenclosed } from './enclosure.ts'
import { allKeys, isAmong, type KeptKeys, keptSetting, resolveKeys } from './keys.ts'
import { keysOfProcess } from './known-keys.ts'
import { layoutOf } from './layout.ts'
import { pathFrom } from './paths.ts'
import { system } from './system.ts'
import { setAsideFrom } from './tidying.ts'

const MOST_HOSTS_NAMED = 5

export interface SandboxOption {
  /**
   * As `sandbox` in the config: `true` confines commands, `false` turns the sandbox off, and keys such as `hosts` and
   * `hidden` say more. Default: the runtime's setting, or else only the server's keys are hidden.
   */
  sandbox?: SandboxInput
}

export interface RunOptions {
  /** It is not confined, though the setting would confine it. The keys stay hidden. */
  outside?: boolean
  /** More that it may write, such as a coding agent's own records. */
  writable?: readonly string[]
  wantsLifeline?: boolean
  /** Who it is. Operators are then told of the hosts that it is refused, since no card would say so. */
  name?: string
}

/** The config's setting, with its paths made absolute. */
export function settingOf({ sandbox, dir }: Config): SandboxSetting | undefined {
  if (!sandbox) return sandbox
  const absolute = (paths: string[]): string[] => paths.map((path) => realPath(pathFrom(dir, path)))
  const hidden = sandbox.hidden.map((path) => pathFrom(dir, path))
  return { ...sandbox, writable: absolute(sandbox.writable), sockets: absolute(sandbox.sockets), hidden }
}

/** The sandbox of a tool that is made in code. Its paths are relative to the working folder. */
export const sandboxIn = (workdir: string, sandbox: SandboxInput | undefined): Sandbox =>
  new Sandbox(workdir, settingOf(parseConfig({ sandbox }, workdir)))

/** By the tool's `run`, which a copy of the tool has too. */
export const sandboxOfTool = new WeakMap<object, Sandbox>()

/** Where the commands of one working folder run. */
export class Sandbox {
  readonly workdir: string
  /** As it was before any command could change a link on the way. */
  readonly #realWorkdir: string
  readonly #setting: SandboxSetting | undefined
  readonly #keysOfProcess = resolveKeys(keysOfProcess())
  readonly #keysNamed = new WeakMap<SandboxDetails, KeptKeys>()
  readonly #refusedHosts = new Map<string, string[]>()
  #host: Pick<AgentHost, 'setProblem'> | undefined

  constructor(workdir: string, setting: SandboxSetting | undefined) {
    this.workdir = resolve(workdir)
    this.#realWorkdir = realPath(this.workdir)
    this.#setting = setting
  }

  get setting(): SandboxSetting {
    return this.#setting ?? keptSetting() ?? KEYS_ONLY
  }

  /** Whether the operator asks for commands to be confined, whether or not this system can. */
  get isToConfine(): boolean {
    return this.setting !== false && this.setting.confine
  }

  confinement(outside = false): Confinement {
    if (this.setting === false) return 'off'
    if (system().kind === 'none') return 'unavailable'
    if (!this.isToConfine) return 'keys_hidden'
    return outside ? 'outside' : 'confined'
  }

  /** What a model should know before its first command. Empty if that is not confined. */
  get briefing(): string {
    if (this.setting === false || this.confinement() !== 'confined') return ''
    const hosts = this.setting.hosts.map(({ name, port }) => (port === undefined ? name : `${name}:${port}`))
    return (
      'Commands run in a sandbox. They can write only in the working folder and in $TMPDIR, which does not last, and ' +
      `not in /tmp. They can reach ${hosts.length > 0 ? `only these hosts: ${hosts.join(', ')}` : 'no network'}.`
    )
  }

  get keys(): KeptKeys {
    const details = this.setting || KEYS_ONLY
    const named = this.#keysNamed.get(details) ?? resolveKeys({ hidden: details.hidden })
    this.#keysNamed.set(details, named)
    return allKeys(this.#keysOfProcess, named)
  }

  /** Whether a real path is the server's own code, which nothing of the agent's may change. */
  isReadOnly(real: string): boolean {
    const open = [this.#realWorkdir, ...(this.setting || KEYS_ONLY).writable].filter((path) => isWithin(path, real))
    return this.keys.readOnly.some((path) => isAmong([path], real) && !open.some((each) => isWithin(path, each)))
  }

  async enclose(
    program: Program,
    { outside, writable = [], wantsLifeline = false, name }: RunOptions = {},
  ): Promise<Enclosure> {
    const { setting } = this
    if (setting === false) return unenclosed(program)
    const found = system()
    if (found.kind === 'none') return unenclosed(program)
    const details = { ...setting, writable: [...setting.writable, ...writable] }
    const helpers = resolveKeys({ readOnly: [found.program].filter((path) => !/^\/(?:usr\/)?bin\//.test(path)) })
    return enclose(program, {
      system: found,
      layoutNow: () => layoutOf(this.#realWorkdir, details, setting.confine && !outside, allKeys(this.keys, helpers)),
      hosts: setting.hosts,
      wantsLifeline,
      onRefusedHost: (host) => name && this.#tellOfHost(name, host),
      onSetAside: () => this.#tellOfFiles(),
    })
  }

  /** As an agent's `start`: from now on, operators are told what they should know of the sandbox. */
  start(host: Pick<AgentHost, 'setProblem'>): void {
    this.#host = host
    host.setProblem('sandbox', this.fault ?? null)
    this.#tellOfFiles()
    for (const name of this.#refusedHosts.keys()) this.#tellOfHost(name)
  }

  /** What is missing on this system, and what to install. */
  get fault(): string | undefined {
    const { setting } = this
    if (setting === false) return undefined
    const found = system()
    if (found.kind === 'none')
      return (
        "There is no sandbox here, so a command could read the server's token, and each of a model's commands needs approval. " +
        `${found.fault} Then restart the server. To do without one, set "sandbox: false".`
      )
    if (found.kind === 'bubblewrap' && !found.socat && setting.hosts.length > 0)
      return 'Commands cannot reach the hosts in sandbox.hosts. Install socat, as with "sudo apt install socat", and restart the server.'
    return undefined
  }

  /** Says which files were set aside, if any are still there. */
  get setAsideNotice(): string | undefined {
    const { hidden, links } = this.keys
    const [first, ...others] = setAsideFrom([...hidden, ...links.map(({ path }) => path)])
    if (!first) return undefined
    const name = basename(first).replace(/\.set-aside-\w*$/, '')
    return (
      `${name} was written while a command or an agent was running, so it was moved to ${first}` +
      `${others.length > 0 ? `, like ${others.length} more` : ''}, and the server does not use it. ` +
      'If it is yours, stop the server and move it back. Otherwise delete it.'
    )
  }

  #tellOfFiles(): void {
    this.#host?.setProblem('sandbox/files', this.setAsideNotice ?? null)
  }

  #tellOfHost(name: string, ...latest: string[]): void {
    const hosts = [...new Set([...(this.#refusedHosts.get(name) ?? []), ...latest])].slice(-MOST_HOSTS_NAMED)
    this.#refusedHosts.set(name, hosts)
    this.#host?.setProblem(
      `sandbox/hosts/${name}`,
      `The sandbox kept ${name} from reaching ${hosts.join(', ')}. If it needs that, add it to sandbox.hosts and restart the server.`,
    )
  }
}
