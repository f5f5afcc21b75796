import { useEffect, useRef } from 'react'
import type { SessionSummary } from 'turnwise/client'
import { nameOf } from '../text/labels.ts'
import { describeNeed } from '../text/status.ts'
import { useServer } from './context.ts'
import { navigate } from './route.ts'
import { type Shelf, useKept } from './shelf.ts'

export const NOTIFICATIONS = 'notifications'

const isPermitted = (): boolean => 'Notification' in window && Notification.permission === 'granted'

export const useNotificationsOn = (): boolean =>
  useKept<boolean>(useServer().shelf, NOTIFICATIONS) === true && isPermitted()

export async function switchNotifications(shelf: Shelf, on: boolean): Promise<void> {
  if (on && !('Notification' in window && isSecureContext))
    throw new Error('This browser shows notifications only for localhost and HTTPS.')
  if (on && (await Notification.requestPermission()) !== 'granted')
    throw new Error("Notifications are blocked for this site. Allow them in the browser's settings.")
  shelf.save(NOTIFICATIONS, on)
}

const keyOf = ({ id, need }: SessionSummary): string => JSON.stringify([id, need])

/** Notifies once of each new need, and only while the person is looking elsewhere. */
export function useNeedNotifications(needing: SessionSummary[] | undefined): void {
  const isOn = useNotificationsOn()
  const known = useRef<Map<string, Notification | undefined>>(undefined)

  useEffect(() => {
    if (!needing) return
    const before = known.current
    const isWanted = isOn && before !== undefined && !document.hasFocus()
    const current = new Map<string, Notification | undefined>()
    for (const session of needing) {
      const key = keyOf(session)
      current.set(key, isWanted && !before.has(key) ? notify(session) : before?.get(key))
    }
    for (const [key, notification] of before ?? []) if (!current.has(key)) notification?.close()
    known.current = current
  }, [needing, isOn])
  // They quote sessions, so none stays on the screen for the next person.
  useEffect(
    () => () => {
      for (const notification of known.current?.values() ?? []) notification?.close()
    },
    [],
  )
}

function notify(session: SessionSummary): Notification | undefined {
  const { id, need } = session
  try {
    // The tag makes one notification of those that several tabs raise.
    const body = need ? describeNeed(need) : 'Needs you'
    const notification = new Notification(nameOf(session), { body, tag: keyOf(session) })
    notification.onclick = () => {
      window.focus()
      navigate({ page: 'session', id })
    }
    return notification
  } catch {
    // Chrome on Android has the constructor, but refuses it outside a service worker.
    return undefined
  }
}
