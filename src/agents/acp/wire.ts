import { stripVTControlCharacters } from 'node:util'
import type { AnyMessage } from '@agentclientprotocol/sdk'
import { present } from '../../core/invariants.ts'

const LONGEST_LINE_CHARS = 32_000_000
const QUOTED_CHARS = 200
// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds a terminal's escape sequence.
const WINDOW_TITLE = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g

/** A message from each line. Agents and their plugins print other lines too, whose start goes to `onStray`. */
export async function* readMessages(
  name: string,
  output: AsyncIterable<string>,
  onStray: (text: string) => void,
): AsyncGenerator<AnyMessage> {
  let partial = ''
  let isFirst = true
  for await (const chunk of output) {
    const lines = chunk.split('\n')
    lines[0] = partial + lines[0]
    partial = present(lines.pop(), 'the last piece of a split')
    for (const line of lines) {
      const start = Math.max(0, line.indexOf('{'))
      const message = parseMessage(line.slice(start))
      const before = visible(line.slice(0, start))
      // A banner may lack its line end. Later on, words before a message mean that a log quotes it.
      const isSent = message && (before === '' || (isFirst && !('method' in message)))
      const stray = isSent ? before : visible(line)
      if (stray) onStray(stray.slice(0, QUOTED_CHARS))
      if (!isSent) continue
      isFirst = false
      yield message
    }
    if (partial.length > LONGEST_LINE_CHARS)
      throw new Error(`${name} wrote a line of over ${LONGEST_LINE_CHARS} characters.`)
  }
}

const visible = (text: string): string => stripVTControlCharacters(text.replace(WINDOW_TITLE, '')).trim()

function parseMessage(line: string): AnyMessage | undefined {
  try {
    const message = JSON.parse(line)
    return message.jsonrpc === '2.0' && ('method' in message || 'id' in message) ? message : undefined
  } catch {
    return undefined
  }
}
