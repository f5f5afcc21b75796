import { type ChildProcessByStdio, spawn } from 'node:child_process'
import { readdirSync } from 'node:fs'
import type { Socket } from 'node:net'
import { basename, dirname, join } from 'node:path'
import type { Writable } from 'node:stream'
import type { SymbolicLink } from './paths.ts'

/** What a mount cannot hold, since Linux mounts only on what exists, and never on a link. It is put right instead. */
export interface Tidying {
  reserved: string[]
  links: SymbolicLink[]
  /** Folders to remove. */
  scratch: string[]
}

/**
 * Sets aside whatever has taken a reserved name or a link's place, and gives the new paths. Nothing of that is deleted,
 * since a person may have saved it. It is also passed to Node as source text, so it uses nothing from outside its body.
 */
export function tidy({ reserved, links, scratch }: Tidying): string[] {
  const fs = process.getBuiltinModule('node:fs')
  const { dirname } = process.getBuiltinModule('node:path')
  const { randomBytes } = process.getBuiltinModule('node:crypto')
  const moved: string[] = []

  function putRight({ path, target }: Partial<SymbolicLink> & { path: string }): void {
    const entry = fs.lstatSync(path, { throwIfNoEntry: false })
    if (entry?.isSymbolicLink() && fs.readlinkSync(path) === target) return
    if (entry) {
      const aside = `${path}.set-aside-${randomBytes(3).toString('hex')}`
      fs.renameSync(path, aside)
      moved.push(aside)
    }
    if (target !== undefined) fs.symlinkSync(target, path)
  }

  for (const each of [...reserved.map((path) => ({ path })), ...links]) {
    for (const isSecondTry of [false, true]) {
      try {
        // The command may have locked the folder behind it.
        if (isSecondTry) fs.chmodSync(dirname(each.path), fs.statSync(dirname(each.path)).mode | 0o700)
        putRight(each)
        break
      } catch {
        // After the second try, the folder is gone or is not ours to write, and so not the command's either.
      }
    }
  }
  for (const folder of scratch) fs.rm(folder, { recursive: true, force: true }, () => {})
  return moved
}

/** What has been set aside from these paths, and nobody has dealt with yet. */
export function setAsideFrom(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    try {
      const names = readdirSync(dirname(path)).filter((name) => name.startsWith(`${basename(path)}.set-aside-`))
      return names.map((name) => join(dirname(path), name))
    } catch {
      return []
    }
  })
}

/** Remembers the last line that it is sent. When we die, it tidies for as long as our commands may take to end. */
const WAIT_FOR_OUR_END = 'while read -r line; do last=$line; done; [ "$last" ] && exec "$@" "$last"'
const AFTER_A_CRASH = `const all = JSON.parse(process.argv[1]), tidy = ${tidy}
const timer = setInterval(() => tidy({ ...all, scratch: [] }), 20)
setTimeout(() => (clearInterval(timer), tidy(all)), 3000)`

const owed = new Set<Tidying>()
let standby: ChildProcessByStdio<Writable, null, null> | undefined

/** Has this done even if we are killed, until the returned function is called. */
export function tidyAfterCrash(tidying: Tidying): () => void {
  owed.add(tidying)
  tellStandby()
  return () => {
    owed.delete(tidying)
    tellStandby()
  }
}

function tellStandby(): void {
  standby ??= startStandby()
  const all: Tidying = {
    reserved: [...new Set([...owed].flatMap(({ reserved }) => reserved))],
    links: [...new Set([...owed].flatMap(({ links }) => links))],
    scratch: [...owed].flatMap(({ scratch }) => scratch),
  }
  standby.stdin.write(`${owed.size > 0 ? JSON.stringify(all) : ''}\n`)
}

function startStandby(): ChildProcessByStdio<Writable, null, null> {
  const args = ['-c', WAIT_FOR_OUR_END, 'sh', process.execPath, '--eval', AFTER_A_CRASH]
  const child = spawn('/bin/sh', args, { cwd: '/', env: {}, detached: true, stdio: ['pipe', 'ignore', 'ignore'] })
  const forget = (): void => {
    standby = undefined
  }
  child.once('exit', forget).once('error', forget).unref()
  ;(child.stdin as Socket).on('error', () => {}).unref()
  return child
}
