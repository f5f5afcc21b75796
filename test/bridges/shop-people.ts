import { type BaseEvent, HttpAgent, type Message } from '@ag-ui/client'
import { Chat } from '@ai-sdk/react'
import { DefaultChatTransport, type UIMessage } from 'ai'
import { onTestFinished } from 'vitest'
import type { Config, Person } from '../../src/index.ts'
import { createServer } from '../../src/server/index.ts'
import { listen } from '../../src/server/listen.ts'
import { shop } from './shop.ts'

export const PAT: Person = { id: 'c1', name: 'Pat', role: 'participant' }
export const OTHER_PAT: Person = { id: 'c2', name: 'Pat', role: 'participant' }
export const ANNIKA: Person = { id: 's1', name: 'Annika', role: 'operator' }

/** The shop behind a sign-in of its own, whose cookie is a person's id. With `isShared` anybody may enter any session. */
export async function desk(config?: Config, isShared = false) {
  const server = await shop(config)
  const signedIn = createServer({
    runtime: server.runtime,
    authenticate(request) {
      const person = [PAT, OTHER_PAT, ANNIKA].find(({ id }) => request.headers.get('cookie') === `user=${id}`)
      return person && { ...person, mayEnter: isShared ? () => true : undefined }
    },
  })
  const listener = await listen('127.0.0.1', 0)
  listener.handleWith(signedIn.fetch)
  onTestFinished(() => {
    signedIn.close()
    return listener.close()
  })
  const api = `${listener.url}/v1`

  /** A person's connection, which a test can take down. */
  function lineOf({ id }: Person) {
    const line = {
      isDown: false,
      headers: { cookie: `user=${id}` },
      fetch: (...request: Parameters<typeof fetch>) =>
        line.isDown ? Promise.reject(new TypeError('Failed to fetch')) : fetch(...request),
    }
    return line
  }
  const ask = (person: Person, path: string, body?: object) =>
    fetch(api + path, { method: body ? 'POST' : 'GET', headers: lineOf(person).headers, body: JSON.stringify(body) })
  return { ...server, api, lineOf, ask }
}

export type Desk = Awaited<ReturnType<typeof desk>>

interface Options {
  options?: object
  metadata?: Record<string, unknown>
}

/** Both stock clients, in the same terms. `lines` is what a UI shows that renders only text. */
export function useChatAt({ api, lineOf, ask }: Desk, person = PAT) {
  const line = lineOf(person)
  const errors: string[] = []
  const chat = new Chat<UIMessage>({
    id: 's',
    transport: new DefaultChatTransport({ api: `${api}/chat`, ...line }),
    onError: ({ message }) => void errors.push(message),
  })
  const textOf = ({ parts }: UIMessage) => parts.flatMap((part) => (part.type === 'text' ? [part.text.trim()] : []))
  return {
    chat,
    line,
    errors,
    say: (text: string, { options, metadata }: Options = {}) => chat.sendMessage({ text, metadata }, { body: options }),
    listen: () => chat.resumeStream(),
    async restore() {
      chat.messages = (await (await ask(person, '/chat/s/messages')).json()).messages
      await chat.resumeStream()
    },
    isBusy: () => chat.status === 'submitted' || chat.status === 'streaming',
    lines: () =>
      chat.messages
        .flatMap((message) => textOf(message).join(' ') && `${message.role}: ${textOf(message).join(' ')}`)
        .filter(Boolean),
    authors: () =>
      chat.messages.flatMap(
        ({ role, metadata }) => (role === 'assistant' && (metadata as { author?: string })?.author) || [],
      ),
    actions: () =>
      chat.messages
        .flatMap(({ parts }) => parts)
        .flatMap((part) => (part.type === 'data-action' ? [(part.data as { state: string }).state] : [])),
    held: () => JSON.stringify(chat.messages),
  }
}

export function agUiAt({ api, lineOf }: Desk, person = PAT) {
  const line = lineOf(person)
  const errors: string[] = []
  const agent = new HttpAgent({ url: `${api}/ag-ui`, threadId: 's', ...line })
  agent.subscribe({
    onEvent({ event }: { event: BaseEvent }) {
      if (event.type === 'RUN_ERROR') errors.push(String(event.message))
    },
  })
  const run = (forwardedProps?: object) =>
    agent.runAgent({ forwardedProps }).then(
      () => {},
      (error: Error) => void errors.push(error.message),
    )
  const isText = ({ role, content }: Message) => (role === 'user' || role === 'assistant') && content
  return {
    agent,
    line,
    errors,
    say(content: string, { options, metadata }: Options = {}) {
      agent.addMessage({ id: crypto.randomUUID(), role: 'user', content, metadata })
      return run(options)
    },
    listen: () => run(),
    restore: () => run(),
    isBusy: () => agent.isRunning,
    lines: () => agent.messages.filter(isText).map(({ role, content }) => `${role}: ${content}`),
    authors: () => agent.messages.flatMap((message) => (message.role === 'assistant' && message.name) || []),
    actions: () => agent.messages.flatMap((message) => (message.role === 'activity' && message.content.state) || []),
    held: () => JSON.stringify(agent.messages),
  }
}

export const CLIENTS = [
  ['useChat', useChatAt],
  ['AG-UI', agUiAt],
] as const
