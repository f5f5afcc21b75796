import { resolve } from 'node:path'
import type { SandboxSetting } from '../config/sandbox.ts'
import { isWithin, realPath } from '../paths.ts'
import { linksOn, type SymbolicLink } from './paths.ts'

/** Whatever would let a command approve its own actions, or answer its own questions. */
export interface Keys {
  /** Files and folders that a command can neither read nor write. */
  hidden: string[]
  /** Hidden too, and they must not come to exist, since the next start would obey them. */
  reserved: string[]
  /** Code that the server runs. */
  readOnly: string[]
  /** Names of environment variables. */
  variables: string[]
  /** Where the server listens. */
  ports: number[]
}

export interface KeptKeys extends Keys {
  /** The links on the way to the hidden paths, as they were before any command ran. */
  links: SymbolicLink[]
}

// A tool is made before the store and the config that it will serve, and often in a module that is told of neither.
// So both are kept for the whole process, and looked up for each command.
const kept = new Set<KeptKeys>()
const settings = new Set<{ setting: SandboxSetting }>()

/** Keeps these from every command that this process starts, until the returned function is called. */
export function keepKeys(keys: Partial<Keys>): () => void {
  const entry = resolveKeys(keys)
  kept.add(entry)
  return () => void kept.delete(entry)
}

export function resolveKeys({ hidden = [], reserved = [], readOnly = [], ...rest }: Partial<Keys>): KeptKeys {
  const real = (paths: string[]): string[] => paths.map((path) => realPath(resolve(path)))
  return {
    hidden: real([...hidden, ...reserved]),
    reserved: real(reserved),
    readOnly: real(readOnly),
    variables: rest.variables ?? [],
    ports: rest.ports ?? [],
    links: [...hidden, ...reserved].flatMap((path) => linksOn(resolve(path))),
  }
}

/** The keys of this process, and those given. */
export function allKeys(...more: KeptKeys[]): KeptKeys {
  const entries = [...kept, ...more]
  const all = <Item>(pick: (entry: KeptKeys) => Item[]): Item[] => [...new Set(entries.flatMap(pick))]
  return {
    hidden: all(({ hidden }) => hidden),
    reserved: all(({ reserved }) => reserved),
    readOnly: all(({ readOnly }) => readOnly),
    variables: all(({ variables }) => variables),
    ports: all(({ ports }) => ports),
    links: all(({ links }) => links),
  }
}

/** Case is ignored, since many disks ignore it. */
export const isAmong = (paths: readonly string[], real: string): boolean =>
  paths.some((path) => isWithin(path.toLowerCase(), real.toLowerCase()))

/** Gives this setting to every tool that was made without one, until the returned function is called. */
export function keepSetting(setting: SandboxSetting): () => void {
  const entry = { setting }
  settings.add(entry)
  return () => void settings.delete(entry)
}

/** For tests, in which one process plays many that crash, and so never let go of what they kept. */
export function forgetKept(): void {
  kept.clear()
  settings.clear()
}

/** Where several runtimes share the process, the strictest counts. */
export function keptSetting(): SandboxSetting | undefined {
  const all = [...settings].map(({ setting }) => setting)
  return all.find((setting) => setting !== false && setting.confine) ?? all.find(Boolean) ?? all[0]
}
