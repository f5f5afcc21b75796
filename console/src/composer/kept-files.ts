import { useEffect, useState } from 'react'
import type { MessageView } from 'turnwise/client'
import type { Shelf } from '../app/shelf.ts'

export type Attachment = MessageView['attachments'][number]

/** An attachment of a draft or of an unsent message. With `file`, its content is on the shelf and `url` is empty. */
export interface KeptAttachment extends Attachment {
  file?: { id: string; urlChars: number }
}

/** Gives undefined if the browser has the content no longer. */
export async function withContent(
  shelf: Shelf,
  { file, ...attachment }: KeptAttachment,
): Promise<Attachment | undefined> {
  const url = file ? await shelf.loadFile(file.id) : attachment.url
  return url === undefined ? undefined : { ...attachment, url }
}

export function removeContent(shelf: Shelf, attachments: KeptAttachment[] = []): void {
  for (const { file } of attachments) if (file) shelf.removeFile(file.id)
}

/** Undefined while it is loaded. */
export function useContentUrl(shelf: Shelf, { file, url }: KeptAttachment): string | undefined {
  const [loaded, setLoaded] = useState<{ fileId: string; url: string | undefined }>()
  const fileId = file?.id
  // biome-ignore lint/correctness/useExhaustiveDependencies: a shelf is made anew for each render, and a file has one.
  useEffect(() => {
    if (fileId) void shelf.loadFile(fileId).then((url) => setLoaded({ fileId, url }))
  }, [fileId])
  if (!fileId) return url
  return loaded?.fileId === fileId ? loaded.url : undefined
}
