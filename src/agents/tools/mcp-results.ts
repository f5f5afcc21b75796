import { isDeepStrictEqual } from 'node:util'
import { type CallToolResult, ProtocolError, SdkHttpError } from '@modelcontextprotocol/client'
import { causeOf } from '../../core/errors.ts'
import { OutcomeUnknown } from '../../runtime/agent/tool-errors.ts'

/** With these, no connection was made. The pattern's end covers the checks of a certificate. */
const NEVER_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|_VERIFY_/
/** A proxy's ways of saying that it gave up waiting. */
const GAVE_UP_STATUSES = [408, 499]
const GAVE_UP_WORDS = /timed out|timeout\b.*(?:exceeded|reached)|connection closed/i

/** What the model reads of a result. */
export function textOf({ content, structuredContent }: CallToolResult): string {
  const pieces = content.map((block) => {
    if (block.type === 'text') return block.text
    if (block.type === 'resource_link') return `${block.name}: ${block.uri}`
    if (block.type === 'resource') return 'text' in block.resource ? block.resource.text : block.resource.uri
    return `[The tool also gave ${block.mimeType}, which is not shown.]`
  })
  const addsData = structuredContent !== undefined && !pieces.some((piece) => repeats(piece, structuredContent))
  return [...pieces, ...(addsData ? [JSON.stringify(structuredContent)] : [])].join('\n')
}

/** Most servers give their data as text too, and some wrap a plain value as `result`. */
function repeats(text: string, data: unknown): boolean {
  let value: unknown = text
  try {
    value = JSON.parse(text)
  } catch {
    // It is prose.
  }
  return [value, { result: value }, { result: text }].some((form) => isDeepStrictEqual(form, data))
}

/** A call has failed only if it never went out or the server said so. After anything else, nobody knows. */
export function failureOf(server: string, error: unknown): Error {
  const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : ''
  const { cause } = Object(error)
  const why = `${status}${causeOf(error)}${cause instanceof Error ? ` (${causeOf(cause)})` : ''}`
  return wasRefused(error)
    ? new Error(why, { cause: error })
    : new OutcomeUnknown(`The MCP server "${server}" gave no usable answer: ${why}`, { cause: error })
}

function wasRefused(error: unknown): boolean {
  if (error instanceof ProtocolError) return !GAVE_UP_WORDS.test(error.message)
  if (error instanceof SdkHttpError) return error.status < 500 && !GAVE_UP_STATUSES.includes(error.status)
  const { code, syscall } = Object(Object(error).cause)
  return syscall === 'connect' || NEVER_CONNECTED.test(String(code))
}
