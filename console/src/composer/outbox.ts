import { useEffect, useEffectEvent } from 'react'
import type { UnsentMessage } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer, useSessionShelf } from '../app/context.ts'
import { freshId } from '../app/ids.ts'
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
  onRefused(why: string, message: UnsentMessage): void
}

/** Keeps each message until its receipt, so that one that a reload cuts off is sent again under the same id. */
export function useOutbox(
  session: Session,
  { onAccepted, onRefused }: Callbacks,
): (message: Omit<UnsentMessage, 'id'>) => void {
  const { signal } = useServer()
  const shelf = useSessionShelf()
  const keyOf = (messageId = ''): string => `outbox/${messageId}`
  const allKept = (): Kept[] =>
    shelf
      .keysUnder(keyOf())
      .flatMap((key) => shelf.load<Kept>(key) ?? [])
      .sort((a, b) => a.sentMs - b.sentMs)
  const isRecent = ({ sentMs }: Kept): boolean => Date.now() - sentMs < RESEND_WITHIN_MS

  function giveUp(message: UnsentMessage, why: string): void {
    if (shelf.load(keyOf(message.id))) putBack(shelf, message)
    shelf.save(keyOf(message.id), undefined)
    onRefused(why, message)
  }

  async function deliver(message: UnsentMessage): Promise<void> {
    try {
      await session.send(message, signal)
      shelf.save(keyOf(message.id), undefined)
      onAccepted()
    } catch (error) {
      // It stays in the outbox for their return, unless they have signed out.
      if (!signal.aborted) giveUp(message, messageOf(error))
    }
  }

  const resendRecent = useEffectEvent(() => {
    for (const { message } of allKept().filter(isRecent)) void deliver(message)
  })
  const settleOld = useEffectEvent(() => {
    for (const { message } of allKept().filter((kept) => !isRecent(kept))) {
      if (session.view?.messages.some(({ id }) => id === message.id)) shelf.save(keyOf(message.id), undefined)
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
    shelf.save(keyOf(message.id), { message, sentMs: Date.now() } satisfies Kept)
    void deliver(message)
  }
}
