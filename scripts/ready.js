// Installs and builds whatever is missing or out of date. It is plain JavaScript, since it runs before our own Node is there.
import { spawnSync } from 'node:child_process'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')

const changedMs = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0

function latestChangeMs(folder) {
  const paths = readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path))
  return Math.max(...paths.filter((path) => !path.includes('node_modules')).map(changedMs))
}

function npm(doing, args, folder = '.') {
  console.error(`${doing}…`)
  const options = {
    cwd: join(root, folder),
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
    shell: process.platform === 'win32',
  }
  const { status, stdout, stderr, error } = spawnSync('npm', args, options)
  if (status === 0) return
  console.error(`${error?.message ?? stdout + stderr}\n"npm ${args.join(' ')}" failed.`)
  process.exit(1)
}

function install(doing, folder) {
  const isCurrent =
    changedMs(join(folder, 'node_modules/.package-lock.json')) >= changedMs(join(folder, 'package-lock.json'))
  if (!isCurrent) npm(doing, ['ci', '--include=dev', '--no-audit', '--no-fund'], folder)
}

// A test run that calls this cannot have its own packages replaced.
if (!process.argv.includes('--build-only'))
  install('Installing and building, which takes a minute or two the first time', '.')

const sourceMs = Math.max(latestChangeMs('src'), latestChangeMs('console'), changedMs('package.json'))
if (Math.min(changedMs('dist/bin.js'), changedMs('dist/console/index.html')) < sourceMs)
  npm('Building', ['run', 'build'])

if (process.argv.includes('--for-tests') && process.platform === 'linux' && process.arch === 'x64') {
  install('Installing opencode, a real coding agent to test against', 'test/opencode')
}
