import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { ReplayedConversation } from '../../src/addenda/replay.ts'

const FOLDER = join(import.meta.dirname, 'data', 'held-out')
const EXCHANGE_MS = 90_000

export const conversationIds = (): string[] =>
  readdirSync(FOLDER)
    .map((name) => basename(name, '.txt'))
    .sort()

/** `# TIME` starts a sitting, and each other line is `message => reply`. */
export function readConversation(id: string): ReplayedConversation {
  const turns: ReplayedConversation['turns'] = []
  let at = 0
  for (const line of readFileSync(join(FOLDER, `${id}.txt`), 'utf8')
    .split(/\r?\n/)
    .filter(Boolean)) {
    if (line.startsWith('# ')) at = Date.parse(line.slice(2))
    else {
      at += EXCHANGE_MS
      const [message = '', ...reply] = line.split(' => ')
      turns.push({ at, role: 'user', text: message }, { at, role: 'assistant', text: reply.join(' => ') })
    }
  }
  return { id, turns }
}
