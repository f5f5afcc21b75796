import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { tempDir } from '../../../test/support/runtime.ts'
import { connect } from './connection.ts'

test('a commit is synced all the way to the disk, on macOS too', async () => {
  const { db, close } = await connect(join(tempDir(), 'a.db'))
  onTestFinished(close)
  const settings = ['synchronous', 'fullfsync', 'checkpoint_fullfsync'].map((name) => db.pragma(name, { simple: true }))
  expect(settings).toEqual([2, 1, 1])
})
