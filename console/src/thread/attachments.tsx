import { File, X } from 'lucide-react'
import { type ReactNode, type Ref, useRef, useState } from 'react'
import { useServer, useSessionId, useSessionShelf } from '../app/context.ts'
import { type Attachment, type KeptAttachment, useContentUrl } from '../composer/kept-files.ts'
import { Exact } from '../text/exact.tsx'
import { formatBytes } from '../text/format.ts'
import { Link } from '../text/markdown.tsx'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { download } from '../ui/download.ts'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { PICTURE_TYPE, usePicture } from './use-picture.ts'

/** An image is shown only if the message itself or our server holds it. Any other address stays a link. */
const INLINE_IMAGE = /^data:image\/(?:png|jpeg|gif|webp|avif);base64,/

interface AttachmentsProps {
  attachments: KeptAttachment[]
  /** Of the message that has them, once the server has accepted it. */
  messageId?: string
  onRemove?(attachment: KeptAttachment): void
}

export function Attachments({ attachments, messageId, onRemove }: AttachmentsProps): ReactNode {
  if (attachments.length === 0) return null
  return (
    <ul className="attachments">
      {attachments.map((attachment, index) => (
        <li key={attachment.file?.id ?? index}>
          <Shown attachment={attachment} messageId={messageId} />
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

function Shown({ attachment, messageId }: { attachment: Attachment; messageId: string | undefined }): ReactNode {
  if (messageId === undefined || attachment.bytes === undefined) return <Unheld {...attachment} />
  const Held = PICTURE_TYPE.test(attachment.mediaType) ? HeldPicture : HeldFile
  return <Held attachment={attachment} messageId={messageId} />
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

/** One that is not sent yet, or that is only an address elsewhere. */
function Unheld(attachment: KeptAttachment): ReactNode {
  const { mediaType, name = mediaType } = attachment
  const url = useContentUrl(useSessionShelf(), attachment)
  const isPicture = url === undefined ? PICTURE_TYPE.test(mediaType) : INLINE_IMAGE.test(url)
  if (isPicture) return <Thumbnail name={name} src={url} />
  const label = <FileLabel name={name} />
  if (url === undefined) return label
  if (!url.startsWith('data:')) return <Link href={url}>{label}</Link>
  return (
    <button type="button" title="Save" onClick={() => download(name, contentOf(url))}>
      {label}
    </button>
  )
}

interface HeldProps {
  messageId: string
  attachment: Attachment
}

/** A picture that cannot be fetched or drawn is offered as a file. */
function HeldPicture(props: HeldProps): ReactNode {
  const { mediaType, name = mediaType } = props.attachment
  const place = useRef<HTMLButtonElement>(null)
  const { src, failure } = usePicture(props.messageId, props.attachment, place)
  const [isBroken, setBroken] = useState(false)
  if (failure || isBroken) return <HeldFile {...props} failure={failure} />
  return <Thumbnail ref={place} name={name} src={src} onError={() => setBroken(true)} />
}

function HeldFile({ messageId, attachment, failure }: HeldProps & { failure?: string }): ReactNode {
  const { client } = useServer()
  const sessionId = useSessionId()
  const command = useCommand()
  const [isSaved, setSaved] = useState(false)
  const { mediaType, name = mediaType, bytes } = attachment
  const save = async (): Promise<void> => download(name, await client.readAttachment(sessionId, messageId, attachment))
  return (
    <div>
      <button type="button" title="Save" aria-busy={command.isBusy} onClick={() => command.run(save).then(setSaved)}>
        <FileLabel name={name} bytes={bytes} />
      </button>
      <Refusal>{command.refusal ?? (isSaved ? undefined : failure)}</Refusal>
    </div>
  )
}

interface ThumbnailProps {
  name: string
  /** Missing while it is fetched. */
  src: string | undefined
  ref?: Ref<HTMLButtonElement>
  onError?(): void
}

function Thumbnail({ name, src, ref, onError }: ThumbnailProps): ReactNode {
  const [isEnlarged, setEnlarged] = useState(false)
  return (
    <>
      <button ref={ref} type="button" className="thumbnail" aria-busy={!src} onClick={() => setEnlarged(true)}>
        {src ? <img src={src} alt={name} onError={onError} /> : <span role="img" aria-label={name} />}
      </button>
      {isEnlarged && (
        <Dialog title={name} onClose={() => setEnlarged(false)}>
          {src && <img src={src} alt={name} />}
        </Dialog>
      )}
    </>
  )
}

function FileLabel({ name, bytes }: { name: string; bytes?: number }): ReactNode {
  return (
    <span className="file">
      <File />
      <span className="clipped">
        <Exact>{name}</Exact>
      </span>
      {bytes !== undefined && <span className="size">{formatBytes(bytes)}</span>}
    </span>
  )
}
