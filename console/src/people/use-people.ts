import { useCallback } from 'react'
import type { Client, Link, ServerInfo, TokenInfo } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { type Read, type Reading, tellReadings, useReading } from '../app/use-reading.ts'

export type Person = ServerInfo['person']

/** No stream tells of a colleague's changes, or of a token's expiry. */
const READ_EVERY_MS = 5000

/** Gives a command that changes tokens or links, and has whatever shows them read again. */
export const changingPeople = <Result>(command: Promise<Result>): Promise<Result> =>
  command.finally(() => tellReadings({ type: 'changed' }))

/** It has no value for somebody who may not ask. */
function usePeople<Value>(read: Read<Value>): Reading<Value> {
  return useReading(read, {
    isWanted: useServer().may('manage_tokens'),
    heeds: () => false,
    againInMs: () => READ_EVERY_MS,
  })
}

const readOperators = (client: Client): Promise<Person[]> => client.operators()
const readLinks = (client: Client): Promise<Link[]> => client.links()

export const useTokens = (sessionId?: string): Reading<TokenInfo[]> =>
  usePeople(useCallback((client: Client) => client.tokens({ sessionId }), [sessionId]))

export const useOperators = (): Reading<Person[]> => usePeople(readOperators)

export const useLinks = (): Reading<Link[]> => usePeople(readLinks)
