import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import type { SandboxDetails } from '../config/sandbox.ts'
import { isWithin, realPath } from '../paths.ts'
import type { KeptKeys } from './keys.ts'
import { entryAt, type SymbolicLink } from './paths.ts'

/** Build tools write here, and Node loads nothing from it. */
const PACKAGE_CACHES = ['.cache', '.tmp', '.vite', '.vite-temp']

/** What one command may reach, in terms that hold on any system. Every path is real, and the longest that fits counts. */
export interface SandboxLayout {
  workdir: string
  /** If so, it writes only in `writable`, and its network is the proxy. */
  isConfined: boolean
  writable: string[]
  readOnly: string[]
  /** Some may not exist yet. */
  hidden: string[]
  /** Those of the hidden paths that do not exist, and must not come to. */
  reserved: string[]
  links: SymbolicLink[]
  /** Sockets, or folders of them, behind which a service would run a command on the caller's behalf. */
  services: string[]
  /** The sockets that the operator lets it use all the same. */
  sockets: string[]
}

export function layoutOf(workdir: string, details: SandboxDetails, isConfined: boolean, keys: KeptKeys): SandboxLayout {
  const all = [...new Set(keys.hidden.map(realPath))]
  const covers = (folder: string, path: string): boolean =>
    folder !== path && isWithin(folder, path) && !isWithin(folder, workdir)
  const hidden = all.filter((path) => !all.some((folder) => covers(folder, path)))
  if (hidden.includes(workdir)) {
    throw new Error(
      `The working folder ${workdir} is one that commands must not reach, such as the data folder. Give each a folder of its own.`,
    )
  }
  const { sockets } = details
  const open = [workdir, ...details.writable]
  const readOnly = [...keys.readOnly, ...(isConfined ? gitSettings(workdir) : [])].filter(
    (path) => !open.includes(path) && entryAt(path) && (!isConfined || open.some((each) => isWithin(each, path))),
  )
  const caches = readOnly
    .filter((path) => basename(path) === 'node_modules' && isWithin(workdir, path))
    .flatMap((path) => PACKAGE_CACHES.map((name) => join(path, name)))
  return {
    workdir,
    isConfined,
    writable: [...open, ...caches],
    readOnly,
    hidden,
    reserved: keys.reserved.filter((path) => hidden.includes(path) && !entryAt(path)),
    // One that lies elsewhere may be switched on purpose, as by a deployment.
    links: keys.links.filter(({ path }) => [...open, realPath(process.cwd())].some((each) => isWithin(each, path))),
    services: services().filter((path) => !sockets.some((socket) => isWithin(path, socket))),
    sockets,
  }
}

/** Git runs what these name, and outside any sandbox when a person next uses it. */
function gitSettings(workdir: string): string[] {
  return ['hooks', 'config'].map((name) => join(workdir, '.git', name)).filter((path) => realPath(path) === path)
}

function services(): string[] {
  const uid = process.getuid?.()
  const {
    XDG_RUNTIME_DIR: runtime = `/run/user/${uid}`,
    TMUX_TMPDIR = '/tmp',
    TMUX = '',
    DOCKER_HOST = '',
  } = process.env
  const containers = ['docker.sock', 'podman/podman.sock', 'containerd/containerd.sock']
  const paths = [
    ...['/var/run', runtime].flatMap((folder) => containers.map((name) => join(folder, name))),
    ...['run', 'desktop'].map((name) => join(homedir(), '.docker', name, 'docker.sock')),
    DOCKER_HOST.replace(/^unix:\/\//, ''),
    ...['bus', 'systemd/private'].map((name) => join(runtime, name)),
    // Only root may have these start a service.
    ...(uid === 0 ? ['/run/systemd/private', '/run/dbus/system_bus_socket'] : []),
    join(TMUX_TMPDIR, `tmux-${uid}`),
    TMUX.replace(/,.*/, ''),
    '/run/screen',
  ]
  return [...new Set(paths.filter((path) => path.startsWith('/') && entryAt(path)).map(realPath))]
}

/** Changes when one of these paths is made or replaced. Linux covers a file, not its name, so the new one lies open. */
export function identityOf(path: string): string {
  const entry = entryAt(path)
  return entry ? `${entry.dev}:${entry.ino}:${entry.birthtimeMs}` : ''
}
