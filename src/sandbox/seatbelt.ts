import { dirname } from 'node:path'
import type { SandboxLayout } from './layout.ts'
import { foldersAbove } from './paths.ts'

/** Through these a program has another one started for it, outside its own sandbox, or looks into another process. */
const NO_WAY_ROUND = `(version 1)
(allow default)
(deny appleevent-send lsopen job-creation)
(deny signal mach-priv-task-port process-info*)
(allow signal mach-priv-task-port process-info* (target same-sandbox))
(allow process-info-listpids)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))`

const DEVICES = '(regex #"^/dev/(null|zero|u?random|stdout|stderr|tty|ptmx|dtracehelper|fd/[0-9]+)$")'

/** The arguments of macOS's `sandbox-exec`, up to the command. Of two rules that fit, the later one counts. */
export function seatbeltArguments(layout: SandboxLayout, scratch: string, localPorts: readonly number[]): string[] {
  const { isConfined, writable, readOnly, hidden, services, sockets, links } = layout
  // Paths go in as parameters, so that no name can be read as a rule.
  const paths: string[] = []
  const named = (path: string): string => `(param "P${paths.push(path) - 1}")`
  const byDepth = [
    ...[...writable, scratch].map((path) => ({ path, rule: 'allow file-read-data file-write* file-link' })),
    ...readOnly.map((path) => ({ path, rule: 'deny file-write*' })),
    ...[...hidden, dirname(scratch)].map((path) => ({ path, rule: 'deny file-read-data file-write* file-link' })),
  ].sort((a, b) => a.path.length - b.path.length)
  const pinned = new Set([...[...hidden, ...readOnly].flatMap(foldersAbove), ...links.map(({ path }) => path)])
  const socketRule = (verb: string, path: string): string =>
    `(${verb} network-outbound (remote unix-socket (subpath ${named(path)})))`
  const confining = (): string[] => [
    '(deny file-write* network-outbound)',
    `(allow file-write* ${DEVICES})`,
    ...localPorts.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    ...[layout.workdir, scratch, ...sockets].map((path) => socketRule('allow', path)),
  ]
  const profile = [
    NO_WAY_ROUND,
    ...(isConfined ? confining() : []),
    ...byDepth.map(({ path, rule }) => `(${rule} (subpath ${named(path)}))`),
    ...[...pinned].map((path) => `(deny file-write-unlink (literal ${named(path)}))`),
    ...[...hidden, ...services].map((path) => socketRule('deny', path)),
  ].join('\n')
  return [...paths.flatMap((path, index) => ['-D', `P${index}=${path}`]), '-p', profile, '--']
}
