import { useSyncExternalStore } from 'react'
import { forgetUnsavedFiles, removeFilesUnder } from './files.ts'

const PREFIX = 'turnwise:'

/** What this tab has read or written. It also stands in where the browser's storage is full or switched off. */
const cache = new Map<string, unknown>()
const unsaved = new Set<string>()
/** What `loadUnder` has found, and for which of its prefixes that is still so. */
const lists = new Map<string, unknown[]>()
const currentLists = new Set<string>()
const listeners = new Set<() => void>()

function attempt<Result>(use: () => Result): Result | undefined {
  try {
    return use()
  } catch {
    return undefined
  }
}

function notify(): void {
  currentLists.clear()
  for (const listener of listeners) listener()
}

export function load<Value>(key: string): Value | undefined {
  if (!cache.has(key)) {
    const stored = attempt(() => JSON.parse(localStorage.getItem(PREFIX + key) ?? ''))
    cache.set(key, stored)
  }
  return cache.get(key) as Value | undefined
}

/** What another tab has just written, though its event is still on the way. */
export function loadAnew<Value>(key: string): Value | undefined {
  if (!unsaved.has(key)) cache.delete(key)
  return load(key)
}

/** Keeps the value across reloads, or removes it if it is undefined. */
export function save(key: string, value: unknown): void {
  cache.set(key, value)
  unsaved.delete(key)
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key)
    else localStorage.setItem(PREFIX + key, JSON.stringify(value))
  } catch {
    attempt(() => localStorage.removeItem(PREFIX + key))
    if (value !== undefined) unsaved.add(key)
  }
  notify()
}

export function keysUnder(prefix: string): string[] {
  const stored = (attempt(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(PREFIX))
  const keys = new Set([...stored.map((key) => key.slice(PREFIX.length)), ...unsaved])
  return [...keys].filter((key) => key.startsWith(prefix))
}

/** The values whose keys have this prefix and then match the pattern. The list keeps its identity until one of them changes. */
export function loadUnder<Value>(prefix: string, pattern: RegExp): Value[] {
  const name = `${prefix} ${pattern}`
  const before = lists.get(name) ?? []
  if (currentLists.has(name)) return before as Value[]
  const keys = keysUnder(prefix).filter((key) => pattern.test(key.slice(prefix.length)))
  const found = keys.sort().flatMap((key) => load(key) ?? [])
  const isSame = found.length === before.length && found.every((value, index) => value === before[index])
  lists.set(name, isSame ? before : found)
  currentLists.add(name)
  return (isSame ? before : found) as Value[]
}

export function removeUnder(prefix: string): void {
  for (const key of keysUnder(prefix)) save(key, undefined)
  removeFilesUnder(prefix)
}

/** What is there already stays. Each is removed before it is saved, so that a full storage has room for it. */
export function moveUnder(from: string, to: string): void {
  for (const key of keysUnder(from)) {
    const target = to + key.slice(from.length)
    const value = load(target) ?? load(key)
    save(key, undefined)
    save(target, value)
  }
}

/** Drops what only this tab has, which another tab cannot erase. */
export function forgetUnsaved(prefix: string): void {
  forgetUnsavedFiles(prefix)
  for (const key of [...unsaved].filter((key) => key.startsWith(prefix))) save(key, undefined)
}

/** Calls the listener after each change, in this tab or another. */
export function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function useStored<Value>(key: string): Value | undefined {
  return useSyncExternalStore(subscribe, () => load<Value>(key))
}

addEventListener('storage', ({ key }) => {
  if (key === null) for (const known of [...cache.keys()]) loadAnew(known)
  else if (key.startsWith(PREFIX)) cache.delete(key.slice(PREFIX.length))
  notify()
})

addEventListener('beforeunload', (event) => {
  if ([...unsaved].some((key) => key.includes('/session/'))) event.preventDefault()
})
