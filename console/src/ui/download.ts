/** The browser reads the address some time after the click. */
const KEEP_ADDRESS_MS = 60_000

/** Saves as a file. It is typed as plain bytes, so that nothing in it can ever run as a page of ours. */
export function download(name: string, content: BlobPart): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }))
  link.download = name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_ADDRESS_MS)
}
