import { type ReactNode, useEffect, useEffectEvent } from 'react'
import type { MessageView } from 'turnwise/client'
import { type Session, useEditHold } from 'turnwise/react'
import { useSessionId, useSessionShelf } from '../app/context.ts'
import { useShelved } from '../app/shelf.ts'
import { commandsOn, SETBACK, type Setback } from '../outbox/commands.ts'
import { putBack } from './draft.ts'
import { closeEdit, isChangeable } from './edits.ts'

/** Holds a message while its edit is open. If the message goes all the same, it closes the edit and keeps the words. */
export function EditKeeper({ session, messageId }: { session: Session; messageId: string }): ReactNode {
  const shelf = useSessionShelf()
  const sessionId = useSessionId()
  const message = session.view?.messages.find(({ id }) => id === messageId)
  // The server cannot hold what it has yet to get, and whatever else is on its way would end the hold.
  const isAwaited = useShelved(() =>
    commandsOn(shelf).some(({ id, amendment }) => id === messageId || amendment?.messageId === messageId),
  )
  // One that a stop has set aside needs no hold, but does again once it is released.
  useEditHold(session, isAwaited || message?.state === 'held' ? undefined : messageId)

  const onGone = useEffectEvent(({ number, state, text: sent }: MessageView) => {
    const text = closeEdit(shelf, messageId)
    if (text === undefined || text === sent) return
    putBack(shelf, { text })
    const fate = state === 'withdrawn' ? 'withdrawn' : 'delivered'
    const why = `#${number} was ${fate} before your edit was saved. Your text is kept here, as a new message.`
    shelf.save(SETBACK, { sessionId, why } satisfies Setback)
  })
  useEffect(() => {
    if (message && !isChangeable(message)) onGone(message)
  }, [message])
  return null
}
