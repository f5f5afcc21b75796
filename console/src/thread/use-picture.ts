import { type RefObject, useEffect, useState } from 'react'
import type { MessageView } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { messageOf } from '../ui/refusal.tsx'

/** Pictures that cannot hold a script. SVG can, so it is a file like any other. */
export const PICTURE_TYPE = /^image\/(?:png|jpeg|gif|webp|avif)$/

export interface Picture {
  src?: string
  /** Why it could not be fetched. */
  failure?: string
}

/**
 * Fetches a picture with the token once its place is in sight. A `blob:` address has our origin, so its type is always
 * one of `PICTURE_TYPE`: opened in a tab of its own, it is still only a picture.
 */
export function usePicture(
  messageId: string,
  { url, mediaType }: MessageView['attachments'][number],
  place: RefObject<Element | null>,
): Picture {
  const { client } = useServer()
  const sessionId = useSessionId()
  const [picture, setPicture] = useState<Picture>({})

  useEffect(() => {
    if (!place.current || !PICTURE_TYPE.test(mediaType)) return
    const leaving = new AbortController()
    let src: string | undefined
    async function load(): Promise<void> {
      const content = await client.readAttachment(sessionId, messageId, { url }, leaving.signal)
      if (leaving.signal.aborted) return
      src = URL.createObjectURL(new Blob([content], { type: mediaType }))
      setPicture({ src })
    }
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return
      observer.disconnect()
      load().catch((error: unknown) => leaving.signal.aborted || setPicture({ failure: messageOf(error) }))
    })
    observer.observe(place.current)
    return () => {
      observer.disconnect()
      leaving.abort()
      if (src) URL.revokeObjectURL(src)
    }
  }, [client, sessionId, messageId, url, mediaType, place])

  return picture
}
