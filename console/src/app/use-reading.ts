import { useEffect, useEffectEvent, useState } from 'react'
import { type Client, hasCode } from 'turnwise/client'
import { messageOf } from '../ui/refusal.tsx'
import { useServer } from './context.ts'
import type { ListNews } from './list-feed.ts'

const SHORTEST_REST_MS = 250
const LONGEST_REST_MS = 2000
/** What is slow to read is read less often, so that an open console never keeps the server busy. */
const REST_PER_READING = 4
const FIRST_RETRY_MS = 500
const LAST_RETRY_MS = 10_000

export interface Reading<Value> {
  /** The latest answer, which outlasts a failure. Undefined until the first. */
  value?: Value
  /** Whether `value` answers an earlier `read`. */
  isOutdated: boolean
  error?: string
  /** Whether the server says that there is no such thing. */
  isGone?: boolean
}

export type Read<Value> = (client: Client, signal: AbortSignal) => Promise<Value>

interface ReadingOptions<Value> {
  /** Whether a change to this session may change the answer. By default, any may. */
  heeds?(sessionId: string): boolean
  /** How soon to read again without news, where the answer changes in ways that the stream doesn't tell. */
  againInMs?(value: Value): number | undefined
  isWanted?: boolean
}

/** Fires `changed`, with the session's id as its `detail` if that is known. */
export const listNews = new EventTarget()

export const tellReadings = ({ type, sessionId }: ListNews): void =>
  void listNews.dispatchEvent(new CustomEvent(type, { detail: sessionId }))

/**
 * Keeps what a page shows current: it reads again on news from the list's stream, and after a failure. A stream for
 * each thing shown would use up the browser's connections. A new `read` starts over.
 */
export function useReading<Value>(read: Read<Value>, options: ReadingOptions<Value> = {}): Reading<Value> {
  const { client } = useServer()
  const { isWanted = true } = options
  const [state, setState] = useState<Omit<Reading<Value>, 'isOutdated'> & { of?: Read<Value> }>({})
  const heeds = useEffectEvent((sessionId: string | null) => sessionId === null || (options.heeds?.(sessionId) ?? true))
  const againInMs = useEffectEvent((value: Value) => options.againInMs?.(value))

  useEffect(() => {
    if (!isWanted) return
    const leaving = new AbortController()
    const { signal } = leaving
    let isReading = false
    let isStale = false
    let retryMs = FIRST_RETRY_MS / 2
    let timer: ReturnType<typeof setTimeout> | undefined

    /** Gives how soon to read again unasked. */
    async function readOnce(): Promise<number | undefined> {
      try {
        const value = await read(client, signal)
        if (!signal.aborted) setState({ value, of: read })
        retryMs = FIRST_RETRY_MS / 2
        return againInMs(value)
      } catch (error) {
        const isGone = hasCode(error, 'not_found')
        if (!signal.aborted) setState((before) => ({ ...before, error: messageOf(error), isGone }))
        retryMs = Math.min(retryMs * 2, LAST_RETRY_MS)
        return retryMs
      }
    }

    async function refresh(): Promise<void> {
      isStale = true
      if (isReading) return
      isReading = true
      while (isStale && !signal.aborted) {
        isStale = false
        clearTimeout(timer)
        const startMs = performance.now()
        const waitMs = await readOnce()
        if (waitMs !== undefined && !signal.aborted) timer = setTimeout(refresh, waitMs)
        const restMs = Math.max(SHORTEST_REST_MS, (performance.now() - startMs) * REST_PER_READING)
        await new Promise((resolve) => setTimeout(resolve, Math.min(restMs, LONGEST_REST_MS)))
      }
      isReading = false
    }

    listNews.addEventListener('changed', (event) => heeds((event as CustomEvent<string | null>).detail) && refresh(), {
      signal,
    })
    void refresh()
    return () => {
      leaving.abort()
      clearTimeout(timer)
    }
  }, [client, read, isWanted])

  const { of, ...reading } = state
  return { ...reading, isOutdated: of !== read }
}
