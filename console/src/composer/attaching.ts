import { useEffect, useEffectEvent, useState } from 'react'
import type { ServerInfo } from 'turnwise/client'
import { freshId } from '../app/plain-http.ts'
import { formatBytes } from '../text/format.ts'
import { type Draft, readDraft, setDraft } from './draft.ts'
import { type KeptAttachment, removeContent } from './kept-files.ts'

const BASE64_GROWTH = 4 / 3

function read(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result))
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Only files can be attached, not folders.`))
    reader.readAsDataURL(file)
  })
}

/**
 * Adds the files to the draft in order, up to the first that the server would refuse. They are there before they have
 * been read, so a message that is sent the next moment has them.
 */
export async function attach(draft: Draft, files: File[], limits: ServerInfo['limits']): Promise<void> {
  const saving: Promise<void>[] = []
  let refusal: string | undefined
  for (const file of files) {
    const current = readDraft(draft, 'attachments') ?? []
    refusal = whyNoRoom(file, current, limits)
    if (refusal) break
    const mediaType = file.type || 'application/octet-stream'
    const urlChars = `data:${mediaType};base64,`.length + Math.ceil(file.size * BASE64_GROWTH)
    const attachment = { url: '', mediaType, name: file.name, file: { id: freshId(), urlChars } }
    const saved = draft.shelf.saveFile(attachment.file.id, read(file)).catch((error: unknown) => {
      detach(draft, attachment)
      throw error
    })
    saving.push(saved)
    setDraft(draft, 'attachments', [...current, attachment])
  }
  await Promise.all(saving)
  if (refusal) throw new Error(refusal)
}

function whyNoRoom({ name, size }: File, current: KeptAttachment[], limits: ServerInfo['limits']): string | undefined {
  if (current.length >= limits.attachments) return `A message can have ${limits.attachments} attachments at most.`
  const roomChars = current.reduce((room, { url, file }) => room - (file?.urlChars ?? url.length), limits.requestBytes)
  const roomBytes = roomChars / BASE64_GROWTH
  if (size <= roomBytes) return undefined
  return `${name} is ${formatBytes(size)}, and this message has room for ${formatBytes(roomBytes)}.`
}

export function detach(draft: Draft, removed: KeptAttachment): void {
  const isOther = (kept: KeptAttachment): boolean => (kept.file ? kept.file.id !== removed.file?.id : kept !== removed)
  setDraft(draft, 'attachments', readDraft(draft, 'attachments')?.filter(isOther))
  removeContent(draft.shelf, [removed])
}

/** Takes files that are dropped anywhere on the page, and says whether some are being dragged over it. */
export function useFileDrop(onFiles: (files: File[]) => void): boolean {
  const [depth, setDepth] = useState(0)
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return
    event.preventDefault()
    if (event.type === 'dragenter') setDepth((depth) => depth + 1)
    if (event.type === 'dragleave') setDepth((depth) => Math.max(0, depth - 1))
    if (event.type !== 'drop') return
    setDepth(0)
    onFiles([...event.dataTransfer.files])
  })
  useEffect(() => {
    const listening = new AbortController()
    for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal })
    return () => listening.abort()
  }, [])
  return depth > 0
}
