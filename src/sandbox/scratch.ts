import { mkdirSync, mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { realPath } from '../paths.ts'
import { entryAt } from './paths.ts'

const OPEN_TO_OTHERS = 0o077
/** The path of a socket in it must fit in about 100 bytes. */
const LONGEST_TMPDIR = 50

let ownParent: string | undefined

/** A new folder for one command. All of this user's share a parent, so that one mount hides them from each other. */
export function newScratch(): string {
  const temporary = realPath(tmpdir().length > LONGEST_TMPDIR ? '/tmp' : tmpdir())
  const parent = ownParent ?? join(temporary, `turnwise-sandbox-${process.getuid?.()}`)
  mkdirSync(parent, { recursive: true, mode: 0o700 })
  const entry = entryAt(parent)
  if (entry?.isDirectory() && entry.uid === process.getuid?.() && (entry.mode & OPEN_TO_OTHERS) === 0)
    return mkdtempSync(`${parent}/`)
  // Somebody else has taken the name.
  ownParent = mkdtempSync(`${parent}-`)
  return mkdtempSync(`${ownParent}/`)
}
