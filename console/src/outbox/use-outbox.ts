import { useEffect, useMemo, useState } from 'react'
import type { SessionView } from 'turnwise/client'
import { useServer, useSessionShelf } from '../app/context.ts'
import { useShelved } from '../app/shelf.ts'
import { type Amendment, commandsOn, type KeptMessage } from './commands.ts'

/** The person's messages that the view doesn't show yet, in order, whichever tab they were sent from. */
export function useUnsent(sessionId: string, view: SessionView | null): KeptMessage[] {
  const { shelf, outbox } = useServer()
  const commands = useShelved(() => commandsOn(shelf.ofSession(sessionId)))
  // A receipt may come before the view has the message, which must not vanish in between.
  const [accepted, setAccepted] = useState<KeptMessage[]>([])
  useEffect(
    () => outbox.onReceipt((id, message) => id === sessionId && setAccepted((earlier) => [...earlier, message])),
    [outbox, sessionId],
  )
  const shown = view?.messages
  const unsent = useMemo(() => {
    const all = [...accepted, ...commands.flatMap(({ message }) => message ?? [])]
    const byId = new Map(all.map((message) => [message.id, message]))
    return [...byId.values()].filter(({ id }) => !shown?.some((message) => message.id === id))
  }, [accepted, commands, shown])
  const isUnsent = ({ id }: KeptMessage): boolean => unsent.some((message) => message.id === id)
  if (!accepted.every(isUnsent)) setAccepted(accepted.filter(isUnsent))
  return unsent
}

/** What has been done to this message and is still on its way, unless that is only to cancel an edit. */
export function useAmendment(messageId: string): Amendment | undefined {
  const shelf = useSessionShelf()
  const isIt = (amendment?: Amendment): boolean =>
    amendment?.messageId === messageId &&
    Boolean(amendment.text !== undefined || amendment.release || amendment.withdraw)
  return useShelved(() => commandsOn(shelf).findLast(({ amendment }) => isIt(amendment))?.amendment)
}

export function useIsStopping(): boolean {
  const shelf = useSessionShelf()
  return useShelved(() => commandsOn(shelf).some(({ stop, message }) => stop && !message))
}
