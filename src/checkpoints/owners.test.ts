import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { tempDir } from '../../test/support/runtime.ts'
import { Owners } from './owners.ts'

test.skipIf(process.platform === 'win32')(
  'a list that fits the disk only in part leaves the old one whole',
  async () => {
    const dir = tempDir()
    const kept = [{ id: 'first', name: '1', atMs: 0 }]
    await new Owners(dir).set('s', kept)
    const script = `
    import { Owners } from '${new URL('./owners.ts', import.meta.url)}'
    // A limit on a file's size then acts as a full disk does.
    process.on('SIGXFSZ', () => {})
    const long = [{ id: 'second', name: 'n'.repeat(5000), atMs: 1 }]
    await new Owners(process.argv[1]).set('s', long).catch((error) => console.log(error.code))`
    const node = [process.execPath, '--input-type=module', '-e', script, dir]
    expect(execFileSync('sh', ['-c', 'ulimit -f 1 && exec "$@"', 'sh', ...node], { encoding: 'utf8' })).toBe('EFBIG\n')

    const owners = new Owners(dir)
    await owners.open()
    expect(owners.of('s')).toEqual(kept)
  },
)
