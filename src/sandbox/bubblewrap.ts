import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isWithin, realPath } from '../paths.ts'
import { gitExcludes } from './git-excludes.ts'
import type { SandboxLayout } from './layout.ts'
import { boundSockets, withAliases } from './mounts.ts'
import { entryAt, foldersAbove } from './paths.ts'

/** Where a confined command finds the proxy, in a network that is its alone. */
export const BRIDGE_PORT = 31_280

/** Without `--disable-userns` a command could make a mount table of its own, and rename what this one holds fast. */
const ISOLATION = ['--unshare-user', '--disable-userns', '--cap-drop', 'ALL', '--unshare-pid', '--as-pid-1']
/** Graphics cards, virtual machines and serial ports. Disks and other people's terminals are left out. */
const DEVICES = /^(?:dri|kfd|dxg|nvidia.*|kvm|shm|ttyUSB\d+|ttyACM\d+)$/
/** Dash would drop variables whose names it cannot read. */
const SHELL = existsSync('/bin/bash') ? ['/bin/bash', '--norc', '--posix'] : ['/bin/sh']

/**
 * The first process inside. When it exits, the kernel kills all the others, daemons too. Before that they get TERM and
 * two seconds: when the command exits, or when descriptor 3 closes, as it does when we die.
 *
 * Its arguments are whether there is a descriptor 3, socat, pairs of addresses for socat, `--`, and the command.
 * `kill -1` reaches only this namespace, and the first line makes sure that there is one.
 */
const INIT = `
[ $$ = 1 ] || exit 126
exec 4>&2 2>/dev/null
_lifeline=$1 _socat=$2; shift 2
while [ "$1" != -- ]; do
  ("$_socat" -d -d -t 300 "$1" "$2" </dev/null 2>&1 3<&- 4>&- &) | (
    exec 3<&0 4>&- >/dev/null
    while read -r _line; do case $_line in *listening*) break; esac; done
    cat <&3 &
  )
  shift 2
done
shift
if [ "$_lifeline" ]; then (read -r _line <&3; kill -TERM -1) >/dev/null 4>&- & fi
(exec "$@" 2>&4 3<&- 4>&-)
_status=$?
if [ "$_lifeline" ]; then kill -KILL $!; wait $!; else false; fi || kill -TERM -1
for _pause in 0.002 0.008 0.04 0.05 0.4 0.5 1; do kill -0 -1 || break; sleep $_pause; done
exit $_status`

export interface BubblewrapRun {
  layout: SandboxLayout
  cwd: string
  /** The command's own folder. The one above it, which has every command's, is hidden. */
  scratch: string
  /** Whether it is given a descriptor 3 that closes when it is to end. */
  hasLifeline: boolean
  /** How a confined command gets to the proxy, and the ports of this machine that it may use as if they were its own. */
  bridge?: { socat: string; socket: string; localPorts: { name: string; port: number }[] }
}

/** The arguments of `bwrap`, up to the command. */
export function bubblewrapArguments({ layout, cwd, scratch, hasLifeline, bridge }: BubblewrapRun): string[] {
  const hidden = withAliases(layout.hidden.filter((path) => entryAt(path)))
  const mounts = [...mountsOf(layout, hidden, scratch), ...excludeMounts(hidden, scratch)]
  const listen = (port: number): string => `TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=128`
  const addresses = bridge && [
    [listen(BRIDGE_PORT), `UNIX-CONNECT:"${bridge.socket}"`],
    ...bridge.localPorts.map(({ name, port }) => [
      listen(port),
      `PROXY:127.0.0.1:${name}:${port},proxyport=${BRIDGE_PORT}`,
    ]),
  ]
  return [
    ...ISOLATION,
    ...(layout.isConfined ? ['--unshare-net', '--unshare-ipc', '--ro-bind', '/', '/'] : ['--bind', '/', '/']),
    ...pins([...hidden, ...layout.readOnly, ...layout.reserved, ...layout.links.map(({ path }) => path), scratch]),
    ...['--dev', '/dev', '--proc', '/proc'],
    ...(layout.isConfined ? [] : devices()),
    ...inOrder(mounts),
    ...['--chdir', cwd, '--', ...SHELL, '-c', INIT, 'sandbox', hasLifeline ? 'yes' : '', bridge?.socat ?? ''],
    ...(addresses?.flat() ?? []),
    '--',
  ]
}

interface Mount {
  path: string
  /** `hide` puts nothing in its place, and `shadow` an empty folder that may be written to. */
  kind: 'write' | 'read' | 'hide' | 'shadow'
  /** Default: the path itself. */
  source?: string
}

function mountsOf(layout: SandboxLayout, hidden: string[], scratch: string): Mount[] {
  const { isConfined, writable, readOnly, services, sockets } = layout
  const as = (kind: Mount['kind'], paths: string[]): Mount[] => paths.map((path) => ({ path, kind }))
  const covered = [...hidden, ...readOnly]
  // A mount that is not needed would only keep files from being moved or linked across it.
  const opened = writable.filter((path) => isConfined || covered.some((each) => isWithin(each, path)))
  const isOwn = (path: string): boolean =>
    sockets.includes(path) || [layout.workdir, scratch].some((own) => isWithin(own, path))
  const strangers = isConfined ? ['/run', ...boundSockets().filter((path) => !isOwn(path))] : []
  return [
    ...as('write', [...opened.filter(isMadeReady), scratch]),
    // As root, a command could kill the server through its control group.
    ...as('read', isConfined ? [...readOnly, ...sockets] : [...readOnly, '/sys']).filter(({ path }) => entryAt(path)),
    // NixOS keeps its programs there.
    ...['/run/current-system']
      .filter((path) => isConfined && entryAt(path))
      .map((path): Mount => ({ path, kind: 'read', source: realPath(path) })),
    ...as('shadow', services),
    ...as('hide', [...hidden, ...strangers, dirname(scratch)]),
  ]
}

/** A command could not make a writable folder in a read-only one. A link there would open whatever it points to. */
function isMadeReady(path: string): boolean {
  try {
    if (!entryAt(path)) mkdirSync(path, { recursive: true })
    return realPath(path) === path
  } catch {
    return false
  }
}

function excludeMounts(hidden: string[], scratch: string): Mount[] {
  return [...gitExcludes(hidden.filter((path) => entryAt(path)?.isFile()))].map(([path, text], index) => {
    const source = join(scratch, `exclude-${index}`)
    writeFileSync(source, text)
    return { path, kind: 'read', source }
  })
}

/** Outer ones first, so that the longest path counts. What lies in a hidden folder shows only if it is opened by name. */
function inOrder(mounts: Mount[]): string[] {
  const made: Mount[] = []
  const args: string[] = []
  const sealing: string[] = []
  for (const mount of mounts.toSorted((a, b) => a.path.length - b.path.length)) {
    const { path, kind, source = path } = mount
    const around = made.findLast((other) => isWithin(other.path, path))?.kind
    const isCovering = kind === 'hide' || kind === 'shadow'
    if (isCovering && (around === 'hide' || around === 'shadow')) continue
    made.push(mount)
    if (!isCovering) args.push(kind === 'write' ? '--bind' : '--ro-bind', source, path)
    // The mount allows no devices, so opening this one is refused.
    else if (!entryAt(path)?.isDirectory()) args.push('--ro-bind', '/dev/null', path)
    else {
      args.push('--perms', '0700', '--tmpfs', path)
      if (kind === 'hide') sealing.push('--remount-ro', path)
    }
  }
  return [...args, ...sealing]
}

/**
 * Keeps the folders above these paths from being renamed, which would move a key to where the next command finds it
 * open. Linux refuses to rename a folder that has a mount on it anywhere in the table. So they get theirs in a second
 * view of the disk, under what then becomes `/dev`, where the mounts are in nobody's way.
 */
function pins(paths: string[]): string[] {
  const folders = [...new Set(paths.flatMap(foldersAbove))].filter((folder) => entryAt(folder)?.isDirectory())
  const innerFirst = folders.sort((a, b) => b.length - a.length)
  return ['--ro-bind', '/', '/dev', ...innerFirst.flatMap((folder) => ['--tmpfs', `/dev${folder}`])]
}

function devices(): string[] {
  return readdirSync('/dev').flatMap((name) =>
    DEVICES.test(name) ? ['--dev-bind-try', `/dev/${name}`, `/dev/${name}`] : [],
  )
}
