import { useEffect, useEffectEvent, useState } from 'react'
import { listNews } from './use-sessions.ts'

const REST_MS = 1500

export interface Answer<Value> {
  /** The last one stays while the next is read, and if that fails. */
  value?: Value
  error?: unknown
  isReading: boolean
  readAgain(): void
}

/** What the server says to a request that no view carries. It is asked again for each new `version`. */
export function useAnswer<Value>(read: () => Promise<Value>, version = ''): Answer<Value> {
  const [attempt, setAttempt] = useState(0)
  const [last, setLast] = useState<{ value?: Value; error?: unknown; request?: string }>({})
  const request = `${attempt} ${version}`
  const ask = useEffectEvent(read)
  useEffect(() => {
    let isCurrent = true
    ask().then(
      (value) => isCurrent && setLast({ value, request }),
      (error: unknown) => isCurrent && setLast(({ value }) => ({ value, error, request })),
    )
    return () => {
      isCurrent = false
    }
  }, [request])
  const { value, error } = last
  return { value, error, isReading: last.request !== request, readAgain: () => setAttempt((count) => count + 1) }
}

/** An answer that any session may change. It is read again soon after one has, and when the person returns to the page. */
export function useCurrentAnswer<Value>(read: () => Promise<Value>): Answer<Value> {
  const answer = useAnswer(read)
  const [isStale, setStale] = useState(false)
  const { isReading } = answer
  const refresh = useEffectEvent(() => {
    setStale(false)
    answer.readAgain()
  })
  useEffect(() => {
    const leaving = new AbortController()
    const markStale = (): void => setStale(true)
    listNews.addEventListener('changed', markStale, { signal: leaving.signal })
    for (const type of ['focus', 'online']) addEventListener(type, markStale, { signal: leaving.signal })
    return () => leaving.abort()
  }, [])
  useEffect(() => {
    if (!isStale || isReading) return
    const timer = setTimeout(() => refresh(), REST_MS)
    return () => clearTimeout(timer)
  }, [isStale, isReading])
  return answer
}
