import { globSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { manifestOf, ROOT } from '../guides/install.ts'

const examples = globSync('examples/*/README.md', { cwd: ROOT }).map((path) => basename(dirname(path)))

function packagesOf(dir: string): Record<string, string> {
  const { dependencies, devDependencies } = manifestOf(dir)
  return { ...dependencies, ...devDependencies }
}

const majorOf = (range = '') => /\d+/.exec(range)?.[0]

test.each(examples)('%s can be installed when it is copied out', (name) => {
  const dir = join(ROOT, 'examples', name)
  const [declared, tested] = [packagesOf(dir), packagesOf(ROOT)]
  const imported = globSync('**/*.{ts,tsx}', { cwd: dir, exclude: ['**/node_modules'] }).flatMap(
    (file) => readFileSync(join(dir, file), 'utf8').match(/(?<= from ')(?!node:|\.)(@[^/]+\/)?[^/']+/g) ?? [],
  )

  // Whoever registers that name at npm would otherwise get installed.
  expect(declared).not.toHaveProperty('turnwise')
  expect([...new Set(imported)].filter((each) => !(each in declared))).toEqual(['turnwise'])
  for (const [each, range] of Object.entries(declared))
    expect([each, majorOf(range)]).toEqual([each, majorOf(tested[each])])
  expect(readFileSync(join(dir, 'README.md'), 'utf8')).toContain(`turnwise-${manifestOf(ROOT).version}.tgz`)
})
