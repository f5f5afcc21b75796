/** What providers refuse a request for, which the mock model lets pass. Each gives the first fault, if any. */

// biome-ignore lint/suspicious/noExplicitAny: a request as it came over the wire
export type Body = any

const isBlank = (text: unknown) => typeof text === 'string' && text.trim() === ''
const NAME = /^[\w-]{1,64}$/

/** What a provider knows of the replies that it gave. */
export class Issued {
  /** By a piece of thinking, the prompt that it answered. */
  readonly promptOfThinking = new Map<string, string>()
  /** By the id of a reasoning item, the item after it. */
  readonly itemAfter = new Map<string, Body>()

  note(body: Body, reasoning: string | undefined, frames: string[]) {
    if (reasoning) this.promptOfThinking.set(reasoning, boundPrompt(body, body.messages?.length))
    const data = frames.filter((frame) => frame.includes('output_item.done')).map((frame) => frame.split('data: ')[1])
    const items = data.map((each = '') => JSON.parse(each).item)
    for (const [index, { type, id }] of items.entries())
      if (type === 'reasoning') this.itemAfter.set(id, items[index + 1])
  }
}

export const withoutCacheMarks = (value: unknown) =>
  JSON.stringify(value, (key, each) => (key === 'cache_control' ? undefined : each))

const boundPrompt = ({ system, tools, messages }: Body, count: number) =>
  withoutCacheMarks([system, tools, messages?.slice(0, count)])

function schemas({ tools = [] }: Body) {
  for (const tool of tools) {
    const { type, anyOf, oneOf, allOf } = tool.input_schema ?? tool.parameters ?? tool.function.parameters
    if (type !== 'object' || anyOf || oneOf || allOf) return 'a schema that is not one object at the top'
  }
}

function anthropic(body: Body, issued: Issued) {
  const { messages } = body
  if (JSON.stringify(body).split('"cache_control"').length > 5) return 'more than four cache marks'
  for (const [index, { content }] of messages.entries()) {
    for (const { thinking } of content.filter(({ type }: Body) => type === 'thinking'))
      if (issued.promptOfThinking.get(thinking) !== boundPrompt(body, index)) return 'thinking bound to another prompt'
  }
  if (messages[0].role !== 'user' || messages.at(-1).role !== 'user') return 'a user must speak first and last'
  const seen = new Set()
  let open: string[] = []
  for (const { content } of messages) {
    if (content.length === 0 || content.some(({ text }: Body) => isBlank(text))) return 'blank content'
    const leading = content.slice(0, open.length).map((block: Body) => block.tool_use_id)
    const results = content.filter(({ type }: Body) => type === 'tool_result')
    if (String(leading) !== String(open) || results.length !== open.length) return 'a call without its one result'
    open = []
    for (const { id, name, input } of content.filter(({ type }: Body) => type === 'tool_use')) {
      if (seen.has(id) || !NAME.test(id) || !NAME.test(name) || input?.constructor !== Object) return 'a bad call'
      seen.add(id)
      open.push(id)
    }
  }
}

/** OpenAI's two formats, as one list of calls, results and anything else. */
function paired(items: { calls?: string[]; result?: string }[]) {
  const open = new Set<string>()
  const seen = new Set<string>()
  for (const { calls, result } of items) {
    if (result !== undefined) {
      if (!open.delete(result)) return 'a result without a call'
    } else if (!calls && open.size > 0) return 'a call without its result'
    for (const id of calls ?? []) {
      if (seen.has(id)) return 'a repeated id'
      seen.add(id)
      open.add(id)
    }
  }
  if (open.size > 0) return 'a call without its result'
}

/** With Mistral's rules, which are the strictest. */
function chat({ messages }: Body) {
  if (messages.some(({ role }: Body, index: number) => role === 'user' && messages[index - 1]?.role === 'tool'))
    return 'a user straight after a tool'
  const calls = messages.flatMap(({ tool_calls = [] }: Body) => tool_calls)
  if (calls.some(({ id }: Body) => !/^[a-zA-Z0-9]{9}$/.test(id))) return 'an id that is not nine letters or digits'
  if (messages.at(-1).role === 'assistant') return 'the assistant spoke last'
  return paired(
    messages.map((each: Body) => ({ calls: each.tool_calls?.map(({ id }: Body) => id), result: each.tool_call_id })),
  )
}

/** As for an organisation whose data the provider does not keep. */
function responses({ input }: Body, issued: Issued) {
  for (const [index, { type, id, encrypted_content }] of input.entries()) {
    if (type === 'item_reference' || (type === 'reasoning' && !encrypted_content)) return 'an item that is not stored'
    const [given, next] = [issued.itemAfter.get(id), input[index + 1]]
    if (given && ((next?.type ?? 'message') !== given.type || next?.phase !== given.phase))
      return 'reasoning without the item that followed it'
  }
  return paired(
    input.map(({ type, call_id }: Body) => (type === 'function_call' ? { calls: [call_id] } : { result: call_id })),
  )
}

export const faultIn = (path: string, body: Body, issued: Issued) =>
  schemas(body) ??
  (path.endsWith('/messages') ? anthropic : path.endsWith('/responses') ? responses : chat)(body, issued)

/** How each provider words a prompt that is too long. Only the last names no limit. */
export const TOO_LONG = {
  anthropic: (tokens: number, limit: number) => `prompt is too long: ${tokens} tokens > ${limit} maximum`,
  'openai-compatible': (tokens: number, limit: number) =>
    `request (${tokens} tokens) exceeds the available context size (${limit} tokens), try increasing it`,
  openai: () => 'Your input exceeds the context window of this model. Please adjust your input and try again.',
}
