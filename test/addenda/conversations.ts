import { readFileSync } from 'node:fs'
import type { Conversation } from '../../src/addenda/replay.ts'

/** A made-up conversation. In its file, `# TIME` starts a sitting, and each other line is `message => reply`. */
export function conversation(id: string): Conversation {
  const lines = readFileSync(new URL(`conversations/${id}.txt`, import.meta.url), 'utf8')
  const turns: Conversation['turns'] = []
  let at = 0
  for (const line of lines.trim().split('\n')) {
    at = line.startsWith('# ') ? Date.parse(line.slice(2)) : at + 90_000
    const [message, reply] = line.split(' => ')
    if (reply) turns.push({ at, role: 'user', text: message }, { at, role: 'assistant', text: reply })
  }
  return { id, turns }
}
