import { useEffect, useEffectEvent } from 'react'
import type { UnsentMessage } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { freshId } from '../app/ids.ts'
import { keysUnder, load, save, sessionKey } from '../app/storage.ts'
import { messageOf } from '../ui/refusal.tsx'
import { putBack } from './draft.ts'

/** An older message may no longer be what its author wants to say, so it returns to the composer. */
const RESEND_WITHIN_MS = 10 * 60_000

interface Kept {
  message: UnsentMessage
  sentMs: number
}

interface Callbacks {
  onAccepted(): void
  onRefused(why: string): void
}

/** Keeps each message until its receipt, so that one that a reload cuts off is sent again under the same id. */
export function useOutbox(
  sessionId: string,
  session: Session,
  { onAccepted, onRefused }: Callbacks,
): (message: Omit<UnsentMessage, 'id'>) => void {
  const keyOf = (messageId = ''): string => sessionKey(sessionId, `outbox/${messageId}`)
  const allKept = (): Kept[] =>
    keysUnder(keyOf())
      .flatMap((key) => load<Kept>(key) ?? [])
      .sort((a, b) => a.sentMs - b.sentMs)
  const isRecent = ({ sentMs }: Kept): boolean => Date.now() - sentMs < RESEND_WITHIN_MS

  function giveUp(message: UnsentMessage, why: string): void {
    if (load(keyOf(message.id))) putBack(sessionId, message)
    save(keyOf(message.id), undefined)
    onRefused(why)
  }

  async function deliver(message: UnsentMessage): Promise<void> {
    try {
      await session.send(message)
      save(keyOf(message.id), undefined)
      onAccepted()
    } catch (error) {
      giveUp(message, messageOf(error))
    }
  }

  const resendRecent = useEffectEvent(() => {
    for (const { message } of allKept().filter(isRecent)) void deliver(message)
  })
  const settleOld = useEffectEvent(() => {
    for (const { message } of allKept().filter((kept) => !isRecent(kept))) {
      if (session.view?.messages.some(({ id }) => id === message.id)) save(keyOf(message.id), undefined)
      else giveUp(message, 'This was not sent earlier, because the server was out of reach.')
    }
  })
  const isLoaded = session.view !== null
  useEffect(() => resendRecent(), [])
  useEffect(() => {
    if (isLoaded) settleOld()
  }, [isLoaded])

  return (content) => {
    const message = { ...content, id: freshId() }
    save(keyOf(message.id), { message, sentMs: Date.now() } satisfies Kept)
    void deliver(message)
  }
}
