import { type CallToolResult, createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { type Ask, type Asks, askInput, askSchema, LONGEST_WAIT_MS } from '../../../asks/ask.ts'
import { TurnwiseError } from '../../../core/errors.ts'
import { VERSION } from '../../../version.ts'

const INSTRUCTIONS =
  'Ask a person who may be away, by chat or in their inbox. Call "ask", go on with whatever does not depend on the ' +
  'answer, then call "wait" until there is one. Silence is never an answer.'

const key = z.string().min(1).describe('The key that "ask" returned.')
const seconds = z
  .number()
  .min(0)
  .default(45)
  .describe(`How long to wait. More than ${LONGEST_WAIT_MS / 1000} counts as ${LONGEST_WAIT_MS / 1000}.`)

/** The deadline stays text here: `asks` reads it. */
const askArguments = askInput.extend({
  deadline: z.string().optional().describe('After this long, such as "2h", the question counts as expired.'),
})

/** The MCP server that both transports serve. It has no tool that answers. */
export function askingServer(asks: Asks): McpServer {
  const server = new McpServer(
    { name: 'turnwise', version: VERSION },
    { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
  )
  server.registerTool(
    'ask',
    {
      title: 'Ask a person',
      description: 'Puts a question to a person and returns at once, with a key to pass to "wait".',
      inputSchema: askArguments,
      outputSchema: askSchema,
      annotations: { destructiveHint: false },
    },
    (input) => resultOf(asks.ask(input)),
  )
  server.registerTool(
    'wait',
    {
      title: 'Wait for the answer',
      description: 'Waits a short while for the answer to a question. While its state is "open", call this again.',
      inputSchema: z.object({ key, seconds }),
      outputSchema: askSchema,
      annotations: { readOnlyHint: true },
    },
    (input, { mcpReq }) =>
      resultOf(asks.wait(input.key, Math.min(Math.round(input.seconds * 1000), LONGEST_WAIT_MS), mcpReq.signal)),
  )
  server.registerTool(
    'withdraw',
    {
      title: 'Withdraw a question',
      description: 'Takes back a question whose answer you no longer need, so that it stops asking for attention.',
      inputSchema: z.object({ key }),
      outputSchema: askSchema,
      annotations: { destructiveHint: false, idempotentHint: true },
    },
    (input) => resultOf(asks.withdraw(input.key)),
  )
  return server
}

export function answerMcp(asks: Asks, request: Request, parsedBody: unknown): Promise<Response> {
  // The tools never change, so there is nothing to subscribe to.
  return createMcpHandler(() => askingServer(asks), { maxSubscriptions: 0 }).fetch(request, { parsedBody })
}

async function resultOf(pending: Promise<Ask>): Promise<CallToolResult> {
  try {
    const ask = await pending
    return { content: [{ type: 'text', text: describe(ask) }], structuredContent: ask }
  } catch (error) {
    const text = error instanceof TurnwiseError ? error.message : 'Turnwise failed to handle this call. Try it again.'
    return { content: [{ type: 'text', text }], isError: true }
  }
}

/** Many clients show their model only the text, so it says what to do next. */
function describe({ key, state, answer }: Ask): string {
  if (answer) {
    const words = [answer.label, answer.text].filter(Boolean).join('\n')
    return `${answer.by} answered${answer.late ? ', after the deadline' : ''}: ${words}`
  }
  if (state === 'withdrawn') return 'The question was withdrawn, and will get no answer.'
  if (state === 'expired')
    return `The deadline passed with no answer. A late one may still come under the key "${key}".`
  return `No answer yet. Call "wait" with the key "${key}", and do not assume an answer.`
}
