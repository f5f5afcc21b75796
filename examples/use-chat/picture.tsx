import type { FileUIPart } from 'ai'
import { type ReactNode, useEffect, useState } from 'react'

/** A picture that this page has sent is a `data:` URL. A restored one is an address, which needs the token. */
export function Picture({ part, headers }: { part: FileUIPart; headers: HeadersInit }): ReactNode {
  const { url, filename = 'A picture' } = part
  const [fetched, setFetched] = useState<string>()
  useEffect(() => {
    // Any other address is the sender's choice, and must not get the token.
    if (!/^\/v1\/sessions\/[^/]+\/messages\/[^/]+\/attachments\/\w+$/.test(url)) return
    const source = fetch(url, { headers }).then(async (response) => URL.createObjectURL(await response.blob()))
    source.then(setFetched, () => {})
    return () => void source.then(URL.revokeObjectURL, () => {})
  }, [url, headers])
  return <img src={url.startsWith('data:') ? url : fetched} alt={filename} height={120} />
}
