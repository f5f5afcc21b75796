// An OpenAI-compatible model in a process of its own, so that its work is in nobody's figure. Asked to read, it calls
// the tool once and then replies. Each message from the parent gets the tally since the last one.
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { REPLY } from './measure.ts'

export interface Tally {
  requests: number
  summaries: number
  bytes: number
  /** Of these, how many repeated the start of the step before. A request for a summary repeats nothing. */
  repeatedBytes: number
  /** The same, if a request for a summary between two steps made the server forget the first. */
  repeatedStrictly: number
}

const noTally = (): Tally => ({ requests: 0, summaries: 0, bytes: 0, repeatedBytes: 0, repeatedStrictly: 0 })
let tally = noTally()
let lastStep = ''
let wasSummary = false
let calls = 0

function count(body: string, isSummary: boolean): void {
  tally.requests++
  tally.bytes += body.length
  if (isSummary) tally.summaries++
  else {
    let same = 0
    while (same < body.length && body[same] === lastStep[same]) same++
    tally.repeatedBytes += same
    if (!wasSummary) tally.repeatedStrictly += same
    lastStep = body
  }
  wasSummary = isSummary
}

const server = createServer(async (request, response) => {
  const body = await text(request)
  const { messages, tools } = JSON.parse(body)
  const last = messages.at(-1)
  count(body, !tools)
  const callsTool = tools && last.role === 'user' && last.content.includes('read')
  const call = { index: 0, id: `call_${++calls}`, function: { name: 'read', arguments: `{"page":${calls}}` } }
  const delta = callsTool ? { tool_calls: [call] } : { content: tools ? REPLY : `- Pages up to ${calls} were read.` }
  const usage = { prompt_tokens: Math.ceil(body.length / 4), completion_tokens: 8 }
  const frames = [{ choices: [{ delta }] }, { choices: [{ finish_reason: callsTool ? 'tool_calls' : 'stop' }], usage }]
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.end(`${frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join('')}data: [DONE]\n\n`)
})

server.listen(0, '127.0.0.1', () => process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`))
process.on('message', () => {
  process.send?.(tally)
  tally = noTally()
})
process.on('disconnect', () => process.exit(0))
