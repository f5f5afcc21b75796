import type { AnyMessage } from '@agentclientprotocol/sdk'

const LONGEST_LINE_CHARS = 32_000_000
const QUOTED_CHARS = 200

/** A message from each line. The SDK's own reader skips garbage, which would turn a broken agent into a silent one. */
export async function* readMessages(name: string, output: AsyncIterable<string>): AsyncGenerator<AnyMessage> {
  let partial = ''
  for await (const chunk of output) {
    const lines = chunk.split('\n')
    lines[0] = partial + lines[0]
    partial = lines.pop() ?? ''
    for (const line of lines) if (line.trim() !== '') yield parseMessage(name, line)
    if (partial.length > LONGEST_LINE_CHARS)
      throw new Error(`${name} wrote a line of over ${LONGEST_LINE_CHARS} characters.`)
  }
}

function parseMessage(name: string, line: string): AnyMessage {
  try {
    const message = JSON.parse(line)
    if (message.jsonrpc === '2.0' && ('method' in message || 'id' in message)) return message
  } catch {
    // Refused below, like JSON of the wrong shape.
  }
  throw new Error(
    `${name} wrote something that is not the Agent Client Protocol: ${JSON.stringify(line.slice(0, QUOTED_CHARS))}`,
  )
}
