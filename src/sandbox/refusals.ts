import { basename, resolve } from 'node:path'
import { isWithin } from '../paths.ts'
import type { SandboxLayout } from './layout.ts'

// The system tells a command only that something failed. These are the words in which commands pass that on.
const READ_ONLY = /read-only file system|\bEROFS\b/i
const NOT_PERMITTED = /operation not permitted|\bEPERM\b/i
const BUSY = /resource busy|\bEBUSY\b/i
const DENIED =
  /permission denied|no such file|unable to|cannot|can only add|unsupported file type|\bE(?:ACCES|NOENT)\b/i
const NO_NETWORK =
  /network is unreachable|could not resolve|name resolution|connection refused|(?:failed to|couldn't) connect|\bE(?:NETUNREACH|AI_AGAIN|NOTFOUND|CONNREFUSED)\b/i
const NO_PRIVILEGES = /no new privileges|sudo.*(?:must be owned by|is owned by) uid/i
const MOST_NAMED = 5
const LONGEST_LINE = 1000

/** What happened to a command, beside its output. */
export interface RefusalSigns {
  refusedHosts: string[]
  setAside: string[]
}

export interface SandboxRefusal {
  /** Whole sentences. Empty if there is no sign that the sandbox refused anything. */
  text: string
  /** Whether it might work if it were not confined. */
  mayWorkOutside: boolean
}

export function refusalIn(
  output: string,
  hasFailed: boolean,
  layout: SandboxLayout,
  traces: RefusalSigns,
): SandboxRefusal {
  // A command that succeeds may only be showing a file that has such words.
  const lines = output
    .split('\n')
    .filter((line) => line.length < LONGEST_LINE && (hasFailed || /^[\w./-]+: /.test(line)))
  const isRefusedWrite = (line: string): boolean =>
    READ_ONLY.test(line) || BUSY.test(line) || (process.platform === 'darwin' && NOT_PERMITTED.test(line))
  const writes = lines.filter(isRefusedWrite)
  const faults = lines.filter((line) => isRefusedWrite(line) || DENIED.test(line) || NO_NETWORK.test(line))
  const namedIn = namerFor(layout.workdir)
  const hidden = namedIn(faults, layout.hidden)
  const services = listOf(
    layout.services
      .map((path) => basename(path))
      .filter((name) => name.includes('.') && faults.some((line) => line.includes(name))),
  )
  const code = namedIn(
    writes,
    layout.readOnly.filter((path) => !path.includes('/.git/')),
  )

  const ofConfinement = [
    writes.length > 0 &&
      hidden === '' &&
      code === '' &&
      'a write: a command writes only in the working folder and in $TMPDIR, and not to the hooks or config in .git',
    traces.refusedHosts.length > 0 &&
      `a connection to ${listOf(traces.refusedHosts)}, which sandbox.hosts does not allow`,
    traces.refusedHosts.length === 0 &&
      services === '' &&
      lines.some((line) => NO_NETWORK.test(line)) &&
      'any connection that does not go through $HTTPS_PROXY to a host in sandbox.hosts, which may be the cause',
  ].filter((each) => each && layout.isConfined)
  const ofKeys = [
    hidden && `access to ${hidden}: the server's own files are hidden from every command`,
    code && `a write to ${code}, which has the server's own code`,
    services && `access to ${services}, which could run commands outside it, and is not in sandbox.sockets`,
    !layout.isConfined &&
      hidden === '' &&
      code === '' &&
      writes.some((line) => BUSY.test(line)) &&
      "to move any folder that has the server's own files, which may be the cause",
    lines.some((line) => NO_PRIVILEGES.test(line)) && "to raise the command's privileges",
    traces.setAside.length > 0 && `a file with a name that is the server's, and moved it to ${listOf(traces.setAside)}`,
  ].filter(Boolean)
  return {
    text: [...ofConfinement, ...ofKeys].map((what) => `The sandbox refused ${what}.`).join(' '),
    mayWorkOutside: ofConfinement.length > 0,
  }
}

/** Gives the names of those paths that the lines mention, or a file in them. */
const namerFor =
  (workdir: string) =>
  (lines: readonly string[], paths: readonly string[]): string => {
    const words = new Set(lines.flatMap((line) => line.split(/[\s'"`‘’:,]+/)))
    const mentioned = [...words].map((word) => resolve(workdir, word))
    return listOf(paths.filter((path) => mentioned.some((each) => isWithin(path, each))).map((path) => basename(path)))
  }

const listOf = (names: readonly string[]): string => [...new Set(names)].slice(0, MOST_NAMED).join(', ')
