import { File, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { MessageView } from 'turnwise/client'
import { Exact } from '../text/exact.tsx'
import { Link } from '../text/markdown.tsx'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { download } from '../ui/download.ts'

export type Attachment = MessageView['attachments'][number]

/** An image is shown only if the message itself holds it. Any other address stays a link. */
const INLINE_IMAGE = /^data:image\/(?:png|jpeg|gif|webp|avif);base64,/

interface AttachmentsProps {
  attachments: Attachment[]
  onRemove?(attachment: Attachment): void
}

export function Attachments({ attachments, onRemove }: AttachmentsProps): ReactNode {
  if (attachments.length === 0) return null
  return (
    <ul className="attachments">
      {attachments.map((attachment, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the same file may be attached twice.
        <li key={index}>
          <Shown {...attachment} />
          {onRemove && (
            <Button
              tone="outline"
              icon={X}
              label={`Remove ${attachment.name ?? 'attachment'}`}
              onClick={() => onRemove(attachment)}
            />
          )}
        </li>
      ))}
    </ul>
  )
}

function contentOf(dataUrl: string): BlobPart {
  const data = dataUrl.slice(dataUrl.indexOf(',') + 1)
  try {
    if (!/^[^,]*;base64,/.test(dataUrl)) return decodeURIComponent(data)
    return Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))
  } catch {
    return data
  }
}

function Shown({ url, mediaType, name = mediaType }: Attachment): ReactNode {
  const [isEnlarged, setEnlarged] = useState(false)
  if (INLINE_IMAGE.test(url)) {
    return (
      <>
        <button type="button" className="thumbnail" onClick={() => setEnlarged(true)}>
          <img src={url} alt={name} />
        </button>
        {isEnlarged && (
          <Dialog title={name} onClose={() => setEnlarged(false)}>
            <img src={url} alt={name} />
          </Dialog>
        )}
      </>
    )
  }
  const label = (
    <span className="file">
      <File />
      <span className="clipped">
        <Exact>{name}</Exact>
      </span>
    </span>
  )
  if (!url.startsWith('data:')) return <Link href={url}>{label}</Link>
  return (
    <button type="button" title="Save" onClick={() => download(name, contentOf(url))}>
      {label}
    </button>
  )
}
