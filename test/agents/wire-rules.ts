/** What providers refuse a request for, which the mock model lets pass. Each gives the first fault, if any. */

// biome-ignore lint/suspicious/noExplicitAny: a request as it came over the wire
export type Body = any

const isBlank = (text: unknown) => typeof text === 'string' && text.trim() === ''
const NAME = /^[\w-]{1,64}$/

function anthropic({ messages }: Body) {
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

function chat({ messages }: Body) {
  if (messages.at(-1).role === 'assistant') return 'the assistant spoke last'
  return paired(
    messages.map((each: Body) => ({ calls: each.tool_calls?.map(({ id }: Body) => id), result: each.tool_call_id })),
  )
}

function responses({ input }: Body) {
  return paired(
    input.map(({ type, call_id }: Body) => (type === 'function_call' ? { calls: [call_id] } : { result: call_id })),
  )
}

export const faultIn = (path: string, body: Body) =>
  (path.endsWith('/messages') ? anthropic : path.endsWith('/responses') ? responses : chat)(body)
