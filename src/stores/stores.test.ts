import { join } from 'node:path'
import { describe, test } from 'vitest'
import { tempDir } from '../../test/support/runtime.ts'
import { describeStore, memoryStore } from '../testing/index.ts'
import { sqliteStore } from './sqlite/index.ts'

describe('in memory', () => describeStore(test, memoryStore))
describe('in SQLite', () => describeStore(test, () => sqliteStore(join(tempDir(), 'chat.db'))))
