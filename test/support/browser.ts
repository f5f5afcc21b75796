import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { type Browser, chromium } from 'playwright-core'
import { programs } from './programs.ts'

const ROOT = join(import.meta.dirname, '../..')

/** A headless Chromium that calls nobody of its own accord. */
export function launchChromium(): Promise<Browser> {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ]
  return chromium.launch({ executablePath: programs.chromium, args })
}

/** Builds the console as it ships, into a folder of its own, so that no test runs against a stale build. */
export async function buildConsole(): Promise<{ dir: string; remove(): void }> {
  const dir = mkdtempSync(join(tmpdir(), 'turnwise-console-'))
  const vite = join(ROOT, 'node_modules/vite/bin/vite.js')
  const env = { ...process.env, NODE_ENV: 'production' }
  await promisify(execFile)(process.execPath, [vite, 'build', 'console', '--outDir', dir], { cwd: ROOT, env })
  return { dir, remove: () => rmSync(dir, { recursive: true, force: true }) }
}
