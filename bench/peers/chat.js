import { randomUUID } from 'node:crypto'
import { createPostgresState } from '@chat-adapter/state-pg'
import { Chat, Message, parseMarkdown } from 'chat'

export async function open({ url, reply }) {
  const posted = new Map()
  const adapter = {
    name: 'bench',
    userName: 'bot',
    persistThreadHistory: true,
    async initialize() {},
    isDM: () => true,
    channelIdFromThreadId: (threadId) => threadId,
    async postMessage(threadId) {
      posted.set(threadId, (posted.get(threadId) ?? 0) + 1)
      return { id: randomUUID(), threadId, raw: {} }
    },
  }
  const chat = new Chat({
    userName: 'bot',
    adapters: { bench: adapter },
    state: createPostgresState({ url }),
    logger: 'error',
    concurrency: 'queue',
  })
  chat.onDirectMessage((thread) => thread.post(reply))
  await chat.initialize()
  const author = { userId: 'ann', userName: 'ann', fullName: 'Ann', isBot: false, isMe: false }
  return {
    session: async (id) => async (text) => {
      const threadId = `bench:${id}`
      const before = posted.get(threadId)
      const metadata = { dateSent: new Date(), edited: false }
      const message = new Message({
        id: randomUUID(),
        threadId,
        text,
        formatted: parseMarkdown(text),
        raw: {},
        author,
        metadata,
        attachments: [],
      })
      await chat.handleIncomingMessage(adapter, threadId, message)
      if (posted.get(threadId) === before) throw new Error('A message got no reply.')
    },
    close: () => chat.shutdown(),
  }
}
