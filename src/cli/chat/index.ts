import { hasCode, refuse } from '../../core/errors.ts'
import { revokedOwn } from '../own-token.ts'
import { findServer, tokenSource } from '../remote/address.ts'
import { followServer } from '../remote/connect.ts'
import { eachSession } from '../remote/sessions.ts'
import { Conversation, type SessionFields } from './conversation.ts'
import { chatInTerminal } from './interactive.ts'
import { ownToken, type StartOptions, serveFlags, startServer } from './own-server.ts'
import { chatInPipe } from './pipe.ts'

export interface ChatOptions extends StartOptions, SessionFields {
  session?: string
  continue?: boolean
  message?: string
  json?: boolean
}

export async function chat(options: ChatOptions): Promise<void> {
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb'
  const isInteractive = isTerminal && options.message === undefined && !options.json
  const running = findServer(options)
  checkStartOptions(options, running?.url)
  const stopServer = running ? undefined : await startServer(options)
  try {
    const server = followServer(options)
    const info = await server.client.info().catch((error: unknown) => {
      // A server refuses the token that it was just started with for only one reason.
      const source = !running && ownToken(options) && tokenSource(options)
      if (source && hasCode(error, 'unauthorized')) refuse('invalid_config', revokedOwn(source))
      throw error
    })
    if (!info.verbs.includes('read'))
      refuse(
        'forbidden',
        `An asker's token can only ask questions, with "turnwise ask". To chat, use a person's token.`,
      )
    const { title, goal, mode, message, json } = options
    const conversation = new Conversation(server, info, { title, goal, mode })
    await conversation.open(options.continue ? await latestSession(conversation) : (options.session ?? info.sessionId))
    try {
      if (isInteractive) await chatInTerminal(conversation, !running)
      else process.exitCode = await chatInPipe(conversation, { message, json })
    } catch (error) {
      if (hasCode(error, 'unauthorized')) refuse('unauthorized', `The chat has ended. ${error.message}`)
      throw error
    } finally {
      conversation.close()
    }
  } finally {
    await stopServer?.()
  }
  // A message that is still being resent to a lost server must not keep somebody who has left.
  if (isInteractive) process.exit()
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
