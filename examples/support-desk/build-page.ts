import { join } from 'node:path'
import { build } from 'vite'

export async function buildPage(outDir: string, alias?: Record<string, string>): Promise<void> {
  const root = join(import.meta.dirname, 'page')
  await build({ root, logLevel: 'error', resolve: { alias }, build: { outDir, emptyOutDir: true } })
}
