import { createClient } from '../../client/index.ts'
import { refuse } from '../../core/errors.ts'
import { findServer, requireServer } from '../remote/connect.ts'
import { eachSession } from '../remote/sessions.ts'
import { Conversation, type SessionFields } from './conversation.ts'
import { chatInTerminal } from './interactive.ts'
import { type StartOptions, serveFlags, startServer } from './own-server.ts'
import { chatInPipe } from './pipe.ts'

export interface ChatOptions extends StartOptions, SessionFields {
  session?: string
  continue?: boolean
  message?: string
  json?: boolean
}

export async function chat(options: ChatOptions): Promise<void> {
  const running = findServer(options)
  checkStartOptions(options, running?.url)
  const stopServer = running ? undefined : await startServer(options)
  try {
    const address = requireServer(options)
    const client = createClient(address)
    const info = await client.info()
    const { title, goal, mode, message, json } = options
    const conversation = new Conversation(client, info, { title, goal, mode })
    await conversation.open(options.continue ? await latestSession(conversation) : (options.session ?? info.sessionId))
    const isWatched = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb'
    try {
      if (isWatched && message === undefined && !json) await chatInTerminal(conversation, address, !running)
      else process.exitCode = await chatInPipe(conversation, { message, json })
    } finally {
      conversation.close()
    }
  } finally {
    await stopServer?.()
  }
}

/** Ignoring these would leave somebody talking to another agent than the one they named. */
function checkStartOptions(options: StartOptions, runningUrl: string | undefined): void {
  const [word] = options.command
  if (word !== undefined && options.agent !== 'acp')
    refuse('invalid_input', `"${word}" is no option. Name a session with --session, or a message with -m.`)
  const [flag] = serveFlags(options)
  if (runningUrl && flag)
    refuse(
      'invalid_input',
      `${flag} is for a new server, and one runs at ${runningUrl}: drop it, or pass other --data.`,
    )
}

async function latestSession({ client }: Conversation): Promise<string> {
  for await (const { id, status, opening } of eachSession(client, {})) if (status !== 'ended' && opening) return id
  return refuse('not_found', 'There is no session to continue. Leave out --continue to begin one.')
}
