import { useCallback, useEffect, useState } from 'react'
import type { Client, Link, ServerInfo, TokenInfo } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { messageOf } from '../ui/refusal.tsx'

export type Person = ServerInfo['person']

export interface Reading<Value> {
  /** Undefined until the first answer, and for somebody who may not ask. */
  value?: Value
  error?: string
}

const news = new EventTarget()

/** Gives a command that changes tokens or links, and has whatever shows them read again. */
export const changingPeople = <Result>(command: Promise<Result>): Promise<Result> =>
  command.finally(() => news.dispatchEvent(new Event('changed')))

/** No stream tells of a colleague's changes, so it is also read again when the person returns to the page. */
function useReading<Value>(read: (client: Client) => Promise<Value>): Reading<Value> {
  const { client, may } = useServer()
  const mayRead = may('manage_tokens')
  const [reading, setReading] = useState<Reading<Value>>({})
  useEffect(() => {
    if (!mayRead) return
    const leaving = new AbortController()
    let latest = 0
    async function refresh(): Promise<void> {
      const turn = ++latest
      const fresh = await read(client).then(
        (value) => ({ value, error: undefined }),
        (error: unknown) => ({ error: messageOf(error) }),
      )
      if (turn === latest && !leaving.signal.aborted) setReading((before) => ({ ...before, ...fresh }))
    }
    void refresh()
    news.addEventListener('changed', refresh, { signal: leaving.signal })
    for (const type of ['focus', 'online']) addEventListener(type, refresh, { signal: leaving.signal })
    return () => leaving.abort()
  }, [client, mayRead, read])
  return reading
}

const readOperators = (client: Client): Promise<Person[]> => client.operators()
const readLinks = (client: Client): Promise<Link[]> => client.links()

export const useTokens = (sessionId?: string): Reading<TokenInfo[]> =>
  useReading(useCallback((client: Client) => client.tokens({ sessionId }), [sessionId]))

export const useOperators = (): Reading<Person[]> => useReading(readOperators)

export const useLinks = (): Reading<Link[]> => useReading(readLinks)
