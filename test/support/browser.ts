import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { type Browser, chromium, firefox } from 'playwright-core'
import { programs } from './programs.ts'

const ROOT = join(import.meta.dirname, '../..')
const WAIT_FOR_TURN_MS = 120_000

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

/**
 * A stock Firefox, headless, driven over WebDriver BiDi. From 1.65 on, Playwright begins each profile with a command
 * that Firefox ESR 153 doesn't have.
 */
export const launchFirefox = (): Promise<Browser> =>
  firefox.launch({ channel: 'moz-firefox', executablePath: programs.firefox })

/** Builds the console as it ships, into a folder of its own, so that no test runs against a stale build. */
export async function buildConsole(): Promise<{ dir: string; remove(): void }> {
  const dir = mkdtempSync(join(tmpdir(), 'turnwise-console-'))
  const vite = join(ROOT, 'node_modules/vite/bin/vite.js')
  const env = { ...process.env, NODE_ENV: 'production' }
  const giveUpMs = Date.now() + WAIT_FOR_TURN_MS
  for (;;) {
    try {
      await promisify(execFile)(process.execPath, [vite, 'build', 'console', '--outDir', dir], { cwd: ROOT, env })
      return { dir, remove: () => rmSync(dir, { recursive: true, force: true }) }
    } catch (error) {
      // Vite builds a project once at a time, so suites that start together take turns.
      if (!String(error).includes('Found another Vite build process') || Date.now() > giveUpMs) throw error
      await sleep(500 + Math.random() * 1000)
    }
  }
}
