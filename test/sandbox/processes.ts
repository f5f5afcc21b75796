import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'

/** Shell words that print a process's id as `hostPid` takes it. In a sandbox, the id alone names another process. */
export const idOf = (pid: string) => `echo ${pid} $(readlink /proc/self/ns/pid)`

/** The same, of this process. */
export const ownId = () => `${process.pid} ${existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : ''}`

/** The id that such a process has out here. If it has ended, one that no process has. */
export function hostPid(id: string): number {
  const [pid, namespace] = id.trim().split(' ')
  if (!namespace) return Number(pid)
  const isIt = (each: string) => {
    try {
      const inner = /^NSpid:.*\s(\d+)$/m.exec(readFileSync(`/proc/${each}/status`, 'utf8'))?.[1]
      return inner === pid && readlinkSync(`/proc/${each}/ns/pid`) === namespace
    } catch {
      return false
    }
  }
  return Number(readdirSync('/proc').find((each) => /^\d+$/.test(each) && isIt(each)) ?? 2 ** 22 + 1)
}

/** The processes whose command line has this text. */
export function processesWith(text: string): string[] {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text)
    } catch {
      return false
    }
  })
}
