import { DefaultChatTransport, type UIMessage } from 'ai'
import { createClient } from 'turnwise/client'

// The shop's cookie goes with every request, so neither needs a token.
export const transport = new DefaultChatTransport<Message>({ api: '/support/v1/chat' })
export const client = createClient({ url: `${location.origin}/support` })

/** `author` is set when a person speaks, and not the agent. */
export type Message = UIMessage<{ author?: string | null }, { action: { description: string; state: string } }>

export interface Thread {
  messages: Message[]
  /** The last event that the messages show. */
  seq: number
}

export const readThread = (id: string): Promise<Thread> =>
  client.request('GET', `/chat/${encodeURIComponent(id)}/messages`)
