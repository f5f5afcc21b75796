import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'

export const ROOT = join(import.meta.dirname, '../..')

export const manifestOf = (dir: string) => JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))

function link(target: string, path: string): void {
  if (!existsSync(target)) throw new Error(`There is no ${target} to link to.`)
  mkdirSync(dirname(path), { recursive: true })
  if (!existsSync(path)) symlinkSync(target, path)
}

/** Stands in for `npm install NAMES`, with links to the checkout's packages. */
export function linkPackages(dir: string, names: string[]): void {
  for (const name of names) link(join(ROOT, 'node_modules', name), join(dir, 'node_modules', name))
}

/** The build is copied, because through a link it would find optional packages that the project has not installed. */
export function installTurnwise(dir: string): void {
  const { dependencies, bin } = manifestOf(ROOT)
  const installed = join(dir, 'node_modules/turnwise')
  for (const name of ['package.json', 'dist']) cpSync(join(ROOT, name), join(installed, name), { recursive: true })
  linkPackages(installed, Object.keys(dependencies))
  link(join(installed, bin.turnwise), join(dir, 'node_modules/.bin/turnwise'))
}
