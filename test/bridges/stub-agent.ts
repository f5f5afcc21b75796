/** An ACP agent on the stock SDK that does what the last word of a prompt says, faults included. */
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import { startOf } from '../sandbox/processes.ts'

const traits = process.argv.slice(2)
const never = () => new Promise<never>(() => setInterval(() => {}, 1000))
const note = (entry: object) =>
  appendFileSync('log.jsonl', `${JSON.stringify({ ownPid: process.pid, started: startOf(), ...entry })}\n`)
let cancelled = Promise.withResolvers<void>()
const steered = Promise.withResolvers<void>()

/** What the word "script" does next, from `script.json`. `after` and `withdraw` name files to wait for. */
export interface ScriptLine {
  ask?: Partial<acp.ToolCallUpdate>
  tell?: Partial<acp.ToolCallUpdate>
  print?: string
  after?: string
  withdraw?: string
  goesOn?: true
  exit?: true
}

async function fileIsMade(path: string) {
  while (!existsSync(path)) await new Promise((resolve) => setTimeout(resolve, 10))
}

/** A command in a process group of its own that ignores TERM, as the worst of real ones do. */
async function startStubbornCommand() {
  const child = spawn('sh', ['-c', 'trap "" TERM; echo ready; exec sleep 120'], {
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  await new Promise((resolve) => child.stdout.once('data', resolve))
  writeFileSync('command.pid', String(child.pid))
}

async function prompt({ params, client }: acp.AgentRequestContext<acp.PromptRequest>): Promise<acp.PromptResponse> {
  const { sessionId } = params
  const text = params.prompt.map((block) => (block.type === 'text' ? block.text : '')).join('')
  note({ method: 'prompt', sessionId, text, prompt: params.prompt, env: Object.keys(process.env) })
  cancelled = Promise.withResolvers()
  const update = (update: acp.SessionUpdate) => client.notify('session/update', { sessionId, update })
  const say = (text: string) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } })
  const word = text
    .trim()
    .split(/\s/)
    .at(-1)
    ?.replace(/^"(.*)"$/, '$1')
  const toolCallId = 'call'

  if (word === 'tour') {
    await update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'Let me see.' } })
    const entries = [
      { content: 'Read', priority: 'high', status: 'completed' },
      { content: 'Fix', priority: 'high', status: 'in_progress' },
    ] as const
    await update({ sessionUpdate: 'plan', entries: [...entries] })
    await say('Before.')
    for (const path of ['/a.txt', '/b.txt']) {
      const content = [{ type: 'diff' as const, path, oldText: 'old\n', newText: 'new\n' }]
      await update({
        sessionUpdate: 'tool_call',
        toolCallId,
        title: `Edit ${path}`,
        kind: 'edit',
        status: 'pending',
        content,
      })
      await update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', content: [] })
    }
    await say('After.')
  } else if (word === 'permit' || word === 'forever') {
    const toolCall = { toolCallId, title: 'Tests', kind: 'execute' as const, rawInput: { command: 'npm test' } }
    await update({ sessionUpdate: 'tool_call', ...toolCall })
    const kinds = [
      'allow_always',
      'reject_always',
      'reject_once',
      ...(word === 'permit' ? (['allow_once'] as const) : []),
    ] as const
    const options = kinds.map((kind) => ({ kind, name: kind, optionId: `id-${kind}` }))
    const { outcome } = await client.request('session/request_permission', { sessionId, toolCall, options })
    const choice = outcome.outcome === 'selected' ? outcome.optionId : outcome.outcome
    note({ method: 'permission', choice })
    const content = [{ type: 'content' as const, content: { type: 'text' as const, text: '3 passed' } }]
    await update({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: choice === 'id-allow_once' ? 'completed' : 'failed',
      content,
    })
  } else if (word === 'reuse' || word === 'twice') {
    const options = [{ kind: 'allow_once' as const, name: 'Allow', optionId: 'yes' }]
    const ask = (toolCall: acp.ToolCallUpdate) =>
      client.request('session/request_permission', { sessionId, toolCall, options })
    const finish = (text: string) =>
      update({
        sessionUpdate: 'tool_call_update',
        toolCallId,
        status: 'completed',
        content: [{ type: 'content', content: { type: 'text', text } }],
      })
    await ask({ toolCallId, title: 'Look', kind: 'read', rawInput: { path: '/a.txt' } })
    if (word === 'reuse') await finish('looked')
    await ask({ toolCallId, title: 'Wipe' })
    await finish('wiped')
  } else if (word === 'script') {
    for (const line of JSON.parse(readFileSync('script.json', 'utf8')) as ScriptLine[]) {
      const { ask, tell, print, after, withdraw } = line
      const toolCall = { toolCallId, title: 'Tests', kind: 'execute' as const, ...(ask ?? tell) }
      if (after) await fileIsMade(after)
      if (print) process.stdout.write(print)
      if (tell) await update({ sessionUpdate: 'tool_call_update', ...toolCall })
      if (ask) {
        const options = [{ kind: 'allow_once' as const, name: 'Allow', optionId: 'yes' }]
        const withdrawal = new AbortController()
        if (withdraw) void fileIsMade(withdraw).then(() => withdrawal.abort())
        const asking = client.request(
          'session/request_permission',
          { sessionId, toolCall, options },
          { cancellationSignal: withdrawal.signal },
        )
        if (!line.goesOn) note({ method: 'permission', ...(await asking).outcome })
      }
      if (line.exit) await new Promise(() => process.stdout.write('', () => process.exit(1)))
    }
    await say('Played.')
  } else if (word === 'command') {
    await startStubbornCommand()
    await update({ sessionUpdate: 'tool_call', toolCallId, title: 'sleep', kind: 'execute', status: 'in_progress' })
    await cancelled.promise
    return { stopReason: 'cancelled' }
  } else if (word === 'linger') {
    await say('Working.')
    await Promise.race([cancelled.promise, steered.promise])
  } else if (word === 'crash') {
    await say('Last words.')
    process.stderr.write('out of cheese\n', () => process.exit(3))
    await never()
  } else if (word === 'garbage' || word === 'hang') {
    await say('Hm.')
    if (word === 'garbage') process.stdout.write('Segmentation fault\n')
    await never()
  } else if (word === 'error') throw new acp.RequestError(-32_603, 'the model is overloaded')
  else if (word === 'refusal') return { stopReason: 'refusal' }
  else {
    await say(`Heard ${word}.`)
    steered.resolve()
  }
  return { stopReason: 'end_turn' }
}

if (process.env.BANNER) process.stdout.write(process.env.BANNER)
if (traits.includes('mute')) await never()
if (traits.includes('migrates') && !existsSync('migrated')) {
  writeFileSync('migrating', '', { flag: 'wx' })
  await new Promise((resolve) => setTimeout(resolve, 500))
  writeFileSync('migrated', '')
}

acp
  .agent({ name: 'stub' })
  .onRequest('initialize', () => ({
    protocolVersion: traits.includes('future') ? 9 : 1,
    authMethods: [{ id: 'login', name: 'Log in', description: 'Run "stub login".' }],
    agentCapabilities: {
      loadSession: traits.includes('loads'),
      promptCapabilities: { image: true },
      sessionCapabilities: { delete: {} },
    },
  }))
  .onRequest('session/new', () => {
    if (traits.includes('locked')) throw acp.RequestError.authRequired()
    return { sessionId: randomUUID(), ...JSON.parse(process.env.MODES ?? '{}') }
  })
  .onRequest('session/set_mode', ({ params }) => note({ method: 'mode', mode: params.modeId }))
  .onRequest('session/set_config_option', ({ params }) => {
    note({ method: 'mode', mode: params.value })
    return { configOptions: [] }
  })
  .onRequest('session/load', async ({ params: { sessionId }, client }) => {
    if (traits.includes('forgetful')) throw acp.RequestError.resourceNotFound(sessionId)
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Replayed.' } } as const
    await client.notify('session/update', { sessionId, update })
  })
  .onRequest('session/delete', ({ params }) => note({ method: 'delete', ...params }))
  .onRequest('session/prompt', prompt)
  .onNotification('session/cancel', () => {
    note({ method: 'cancel' })
    cancelled.resolve()
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
