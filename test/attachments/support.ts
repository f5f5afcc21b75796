import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { type Attachment, defineAgent, type Message } from '../../src/index.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { newDatabase } from '../support/database.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'

export const sha256 = (data: Uint8Array | string) => createHash('sha256').update(data).digest('hex')

/** A file whose content follows from its name, and is not text. */
export function photo(name: string, bytes = 2000, mediaType = 'image/jpeg') {
  const data = createHash('shake128', { outputLength: bytes }).update(name).digest()
  const attachment: Attachment = { url: `data:${mediaType};base64,${data.toString('base64')}`, mediaType, name }
  return { data, hash: sha256(data), attachment }
}

/** An agent that keeps all the input of its steps. */
export function listener() {
  const heard: Message[] = []
  const agent = defineAgent({
    name: 'listener',
    step(step) {
      heard.push(...step.input)
      step.write(`Heard: ${step.text}`)
    },
  })
  return { agent, heard }
}

/** Each kind gives the place of a new database, and the store at a place. */
export const sqlite = { name: 'SQLite', create: async () => join(tempDir(), 'chat.db'), storeAt: sqliteStore }
export const postgres = { name: 'PostgreSQL', create: newDatabase, storeAt: postgresStore }
export const kinds = programs.initdb ? [sqlite, postgres] : [sqlite]
