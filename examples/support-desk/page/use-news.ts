import type { UseChatHelpers } from '@ai-sdk/react'
import { useEffect, useState } from 'react'
import { client, type Message } from './api.ts'

/**
 * `useChat` hears nothing between its requests, but staff write when they like. So this follows the session's events,
 * once it exists, and resumes the chat whenever something has happened and no stream is open.
 */
export function useNews({ id, status, resumeStream }: UseChatHelpers<Message>, after: number, exists: boolean): void {
  const [hasNews, setHasNews] = useState(false)

  useEffect(() => {
    if (!exists) return
    const leaving = new AbortController()
    async function listen(): Promise<void> {
      for await (const { type } of client.events(id, { after, signal: leaving.signal }))
        if (type !== 'hidden') setHasNews(true)
    }
    // It reconnects by itself, and fails only if it is refused, as after signing out.
    listen().catch(() => location.reload())
    return () => leaving.abort()
  }, [id, after, exists])

  useEffect(() => {
    if (!hasNews || status === 'submitted' || status === 'streaming') return
    setHasNews(false)
    void resumeStream()
  }, [hasNews, status, resumeStream])
}
