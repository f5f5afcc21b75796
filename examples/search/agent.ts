import { glob, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { type Document, searchAgent } from './search.ts'

export async function* filesIn(folder: string): AsyncGenerator<Document> {
  for await (const name of glob('**/*.{md,mdx,txt,ts}', { cwd: folder })) {
    const text = await readFile(join(folder, name), 'utf8').catch(() => undefined)
    if (text !== undefined) yield { name, text }
  }
}

export default searchAgent(() => filesIn('.'))
