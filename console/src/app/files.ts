import { createStore, del, get, set } from 'idb-keyval'
import { withLock } from './plain-http.ts'

// The content of attachments, as `data:` URLs. It is in IndexedDB, since one picture would fill `localStorage`. All
// else stays there, where a write is done at once and so outlasts a tab that closes the next moment.

const store = createStore('turnwise', 'files')

/** What only this tab has: while it is read and written, or for good where IndexedDB is full or switched off. */
const unsaved = new Map<string, Promise<string>>()

async function attempt<Result>(use: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await use()
  } catch {
    return undefined
  }
}

/** It can be loaded at once, in any tab. It rejects if the content does. */
export async function saveFile(key: string, content: Promise<string>): Promise<void> {
  unsaved.set(key, content)
  const writing = withLock(key, async () => {
    const url = await content
    if (unsaved.has(key)) await set(key, url, store)
    unsaved.delete(key)
  })
  await Promise.all([content, attempt(() => writing)])
}

export const loadFile = (key: string): Promise<string | undefined> =>
  attempt(() => unsaved.get(key) ?? withLock(key, () => get<string>(key, store)))

export function removeFile(key: string): void {
  unsaved.delete(key)
  void attempt(() => del(key, store))
}

export function forgetUnsavedFiles(prefix: string): void {
  for (const key of unsaved.keys()) if (key.startsWith(prefix)) removeFile(key)
}

export function removeFilesUnder(prefix: string): void {
  forgetUnsavedFiles(prefix)
  const range = IDBKeyRange.bound(prefix, `${prefix}\uffff`)
  void attempt(() => store('readwrite', (files) => files.delete(range)))
}

addEventListener('beforeunload', (event) => {
  if (unsaved.size > 0) event.preventDefault()
})
