import { readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs'

const NO_PROCESS = 2 ** 22 + 1

const processesWhere = (isIt: (proc: string) => boolean) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && isIt(`/proc/${pid}`)
    } catch {
      return false
    }
  })

/** The processes whose command line has this text. */
export const processesWith = (text: string) =>
  processesWhere((proc) => readFileSync(`${proc}/cmdline`, 'utf8').includes(text))

/**
 * The id out here of the process in `dir` that knows itself by `pid`, since a sandbox has ids of its own. If it has
 * ended, an id that no process has. Where several sandboxes share the folder, `started` tells them apart.
 */
export function hostPid(dir: string, pid: number, started?: string): number {
  if (process.platform !== 'linux') return pid
  const [found = NO_PROCESS] = processesWhere(
    (proc) =>
      readlinkSync(`${proc}/cwd`) === realpathSync(dir) &&
      new RegExp(`^NSpid:.*\\s${pid}$`, 'm').test(readFileSync(`${proc}/status`, 'utf8')) &&
      (started === undefined || startOf(proc) === started),
  )
  return Number(found)
}

/** When a process started, in the kernel's ticks. */
export const startOf = (proc = '/proc/self') =>
  process.platform === 'linux' ? readFileSync(`${proc}/stat`, 'utf8').replace(/.*\) /s, '').split(' ')[19] : undefined
