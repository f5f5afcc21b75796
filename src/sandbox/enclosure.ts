import { mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { ListedHost } from '../config/sandbox.ts'
import { realPath } from '../paths.ts'
import { BRIDGE_PORT, bubblewrapArguments } from './bubblewrap.ts'
import { allKeys } from './keys.ts'
import { identityOf, type SandboxLayout } from './layout.ts'
import { findProgram } from './paths.ts'
import { type HostProxy, startProxy } from './proxy.ts'
import { type RefusalSigns, refusalIn, type SandboxRefusal } from './refusals.ts'
import { newScratch } from './scratch.ts'
import { seatbeltArguments } from './seatbelt.ts'
import type { SandboxSystem } from './system.ts'
import { tidy, tidyAfterCrash } from './tidying.ts'

const CHECK_EVERY_MS = 100
const MOST_REFUSED_HOSTS = 20
const FIRST_UNPRIVILEGED_PORT = 1024

export interface Program {
  program: string
  args: readonly string[]
  cwd: string
  env: NodeJS.ProcessEnv
}

/** One run of a program, as it is to be started. */
export interface Enclosure extends Program {
  /** If so, it is to get a pipe as descriptor 3, and ends all that it started when that closes. */
  hasLifeline: boolean
  /** Aborted, with the rest of a sentence as the reason, once a key lies open to it. It must then be ended. */
  exposed: AbortSignal
  /** Whether it would be started otherwise by now, such as with more keys to hide. */
  isStale(): boolean
  refusalIn(output: string, hasFailed: boolean): SandboxRefusal
  /** Call it once the program and all that it started are gone. */
  release(): void
}

export interface EnclosureOptions {
  system: SandboxSystem
  /** Gives the layout as it would be now. */
  layoutNow(): SandboxLayout
  hosts: readonly ListedHost[]
  wantsLifeline: boolean
  onRefusedHost(host: string): void
  onSetAside(): void
}

export function unenclosed(program: Program): Enclosure {
  return {
    ...program,
    hasLifeline: false,
    exposed: new AbortController().signal,
    isStale: () => false,
    refusalIn: () => ({ text: '', mayWorkOutside: false }),
    release() {},
  }
}

export async function enclose(given: Program, options: EnclosureOptions): Promise<Enclosure> {
  const { system, hosts } = options
  // Inside, it would look as if the program had started and failed.
  if (!findProgram(given.program, given.env.PATH ?? '/usr/bin:/bin', given.cwd))
    throw new Error(`There is no program "${given.program}" to run (ENOENT).`)
  const layout = options.layoutNow()
  const isLinux = system.kind === 'bubblewrap'
  // The rules of macOS go by name, so they also hold for what is made or replaced later.
  const kept = { reserved: isLinux ? layout.reserved : [], links: isLinux ? layout.links : [] }
  const covered = isLinux ? layout.hidden.filter((path) => !kept.reserved.includes(path)) : []
  const identities = covered.map(identityOf)
  const scratch = newScratch()
  const callOffTidying = tidyAfterCrash({ ...kept, scratch: [scratch] })
  const traces: RefusalSigns = { refusedHosts: [], setAside: [] }
  const exposure = new AbortController()
  let proxy: HostProxy | undefined
  let isReleased = false

  function setAside(folders: string[] = []): void {
    const moved = tidy({ ...kept, scratch: folders })
    traces.setAside.push(...moved.map((path) => basename(path)))
    if (moved.length > 0) options.onSetAside()
  }
  function check(): void {
    setAside()
    const open = covered.find((path, index) => ![identities[index], ''].includes(identityOf(path)))
    if (open)
      exposure.abort(`was ended because ${open} was made or replaced, and the sandbox hides it only from a new process`)
  }
  const timer = setInterval(check, CHECK_EVERY_MS).unref()
  function release(): void {
    isReleased = true
    clearInterval(timer)
    proxy?.close()
    setAside([scratch])
    callOffTidying()
  }
  function onRefused(host: string): void {
    if (traces.refusedHosts.includes(host) || traces.refusedHosts.length === MOST_REFUSED_HOSTS) return
    traces.refusedHosts.push(host)
    options.onRefusedHost(host)
  }

  try {
    const socat = isLinux ? system.socat : undefined
    const socket = isLinux ? join(scratch, 'proxy') : undefined
    const serverPorts = (): number[] => allKeys().ports
    if (layout.isConfined && (socat || !isLinux)) proxy = await startProxy({ hosts, serverPorts, socket, onRefused })
    const localPorts = localPortsOf(hosts)
    const bridge = proxy && socat && socket ? { socat, socket, localPorts } : undefined
    const directPorts = localPorts.map(({ port }) => port).filter((port) => !serverPorts().includes(port))
    const hasLifeline = isLinux && options.wantsLifeline
    const args = isLinux
      ? bubblewrapArguments({ layout, cwd: realPath(given.cwd), scratch, hasLifeline, bridge })
      : seatbeltArguments(layout, scratch, proxy?.port ? [proxy.port, ...directPorts] : [])
    return {
      program: system.program,
      args: [...args, given.program, ...given.args],
      cwd: given.cwd,
      env: {
        ...given.env,
        ...(layout.isConfined &&
          confinedEnv(scratch, proxy && (proxy.port ?? BRIDGE_PORT), hosts.length > localPorts.length)),
      },
      hasLifeline,
      exposed: exposure.signal,
      isStale() {
        if (isReleased) return true
        check()
        const now = options.layoutNow()
        const hasNewKeys = now.hidden.some((path) => !layout.hidden.includes(path))
        return exposure.signal.aborted || hasNewKeys || now.isConfined !== layout.isConfined
      },
      refusalIn: (output, hasFailed) => refusalIn(output, hasFailed, layout, traces),
      release,
    }
  } catch (error) {
    release()
    throw error
  }
}

/** The listed ports of this machine. Programs go to those directly, in any protocol, and not by way of a proxy. */
function localPortsOf(hosts: readonly ListedHost[]): { name: string; port: number }[] {
  const local = hosts.flatMap(({ name, port = 0 }) =>
    ['localhost', '127.0.0.1'].includes(name) && port >= FIRST_UNPRIVILEGED_PORT ? [{ name, port }] : [],
  )
  return [...new Map(local.map((each) => [each.port, each])).values()]
}

function confinedEnv(scratch: string, proxyPort: number | undefined, hasRemoteHosts: boolean): NodeJS.ProcessEnv {
  const temporary = join(scratch, 'tmp')
  mkdirSync(temporary)
  const proxy = proxyPort && `http://127.0.0.1:${proxyPort}`
  const network = proxy
    ? { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, ALL_PROXY: proxy, NO_PROXY: 'localhost,127.0.0.1,::1' }
    : {}
  return {
    ...network,
    ...Object.fromEntries(Object.entries(network).map(([name, value]) => [name.toLowerCase(), value])),
    // Node's own fetch goes through a proxy only with this, which makes some versions print a warning.
    ...(hasRemoteHosts && { NODE_USE_ENV_PROXY: '1' }),
    TMPDIR: temporary,
    // Without a cache that it can write, npm does nothing at all.
    npm_config_cache: join(temporary, 'npm'),
    // With an empty cache npm looks for a newer npm on every run, which would count as a refused host.
    npm_config_update_notifier: 'false',
  }
}
