import { useEffect, useEffectEvent, useState } from 'react'
import type { ServerInfo } from 'turnwise/client'
import { formatBytes } from '../text/format.ts'
import type { Attachment } from '../thread/attachments.tsx'
import { type Draft, readDraft, setDraft } from './draft.ts'

const BASE64_GROWTH = 4 / 3

function read(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () =>
      resolve({ url: String(reader.result), mediaType: file.type || 'application/octet-stream', name: file.name })
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Only files can be attached, not folders.`))
    reader.readAsDataURL(file)
  })
}

/** Adds the files to the draft in order, up to the first that the server would refuse. */
export async function attach(draft: Draft, files: File[], limits: ServerInfo['limits']): Promise<void> {
  const current = (): Attachment[] => readDraft(draft, 'attachments') ?? []
  for (const file of files) {
    if (current().length >= limits.attachments)
      throw new Error(`A message can have ${limits.attachments} attachments at most.`)
    const roomBytes = current().reduce((room, { url }) => room - url.length, limits.requestBytes) / BASE64_GROWTH
    if (file.size > roomBytes)
      throw new Error(
        `${file.name} is ${formatBytes(file.size)}, and this message has room for ${formatBytes(roomBytes)}.`,
      )
    const attachment = await read(file)
    setDraft(draft, 'attachments', [...current(), attachment])
  }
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
