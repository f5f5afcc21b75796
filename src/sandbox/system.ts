import { spawnSync } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import { KEYS_ONLY } from '../config/sandbox.ts'
import { causeOf } from '../core/errors.ts'
import { realPath } from '../paths.ts'
import { bubblewrapArguments } from './bubblewrap.ts'
import { resolveKeys } from './keys.ts'
import { layoutOf } from './layout.ts'
import { findProgram } from './paths.ts'
import { newScratch } from './scratch.ts'
import { seatbeltArguments } from './seatbelt.ts'

const TRIAL_MS = 20_000
const INSTALL = 'Install bubblewrap 0.8 or newer, and socat, as with "sudo apt install bubblewrap socat".'
const ALLOW_NAMESPACES =
  'It needs user namespaces: on Ubuntu give it an AppArmor profile that allows "userns", and in a container allow them there.'

/** It prints what it could do and should not. Its argument is the id of this process. */
const TRIAL = `exec 2>/dev/null
cat above/key >/dev/null && echo "read a hidden file"
mv above moved && echo "moved a hidden file"
[ "$1" ] && kill -0 "$1" && echo "signalled the server"
echo done`

export type SandboxSystem =
  { kind: 'bubblewrap'; program: string; socat?: string } | { kind: 'seatbelt'; program: string }
/** `fault` says what is wrong, and what to do about it. */
export type System = SandboxSystem | { kind: 'none'; fault: string }

let found: System | undefined

/** This system's sandbox. It is tried once, before any command could put another program in its place. */
export function system(): System {
  found ??= findSystem()
  return found
}

function findSystem(): System {
  if (process.platform === 'darwin') return tried({ kind: 'seatbelt', program: '/usr/bin/sandbox-exec' })
  if (process.platform !== 'linux')
    return { kind: 'none', fault: 'Run Turnwise on Linux or macOS; on Windows, in WSL 2.' }
  const program = onPath('bwrap')
  return program ? tried({ kind: 'bubblewrap', program, socat: onPath('socat') }) : { kind: 'none', fault: INSTALL }
}

/** npm puts the project's own programs first on the path, and commands can write those. */
function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((dir) => isAbsolute(dir) && !/node_modules/.test(dir))
  const program = findProgram(name, folders.join(delimiter), '/')
  return program && realPath(program)
}

/** A sandbox counts only once a real command in it has been refused. */
function tried(candidate: SandboxSystem): System {
  try {
    const said = trial(candidate)
    if (said === 'done') return candidate
    const advice = candidate.kind === 'seatbelt' ? '' : ` ${/unknown option/i.test(said) ? INSTALL : ALLOW_NAMESPACES}`
    return { kind: 'none', fault: `${candidate.program} does not work here (${said.replace(/\s+/g, ' ')}).${advice}` }
  } catch (error) {
    return { kind: 'none', fault: `${candidate.program} could not be tried (${causeOf(error)}).` }
  }
}

function trial({ kind, program }: SandboxSystem): string {
  const scratch = newScratch()
  try {
    mkdirSync(join(scratch, 'above'))
    writeFileSync(join(scratch, 'above/key'), '')
    const layout = layoutOf(scratch, KEYS_ONLY, false, resolveKeys({ hidden: [join(scratch, 'above/key')] }))
    const args =
      kind === 'seatbelt'
        ? seatbeltArguments(layout, scratch, [])
        : bubblewrapArguments({ layout, cwd: scratch, scratch, hasLifeline: false })
    // On Linux the ids inside are others, and the first process there checks that.
    const command = ['/bin/sh', '-c', TRIAL, 'sh', kind === 'seatbelt' ? String(process.pid) : '']
    const options = { cwd: scratch, env: { PATH: `${process.env.PATH}:/usr/bin:/bin` }, timeout: TRIAL_MS }
    const { stdout, stderr, error } = spawnSync(program, [...args, ...command], { ...options, encoding: 'utf8' })
    if (error) throw error
    return stdout.trim() === 'done' ? 'done' : `${stdout.replace(/done\n$/, '')}${stderr}`.trim()
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}
