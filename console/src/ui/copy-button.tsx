import { Check, Copy, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Button } from './button.tsx'

const FEEDBACK_MS = 1500

async function copy(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text)
  // Pages served over plain HTTP have only the old way.
  const fill = (event: ClipboardEvent): void => {
    event.preventDefault()
    event.clipboardData?.setData('text/plain', text)
  }
  document.addEventListener('copy', fill)
  const isCopied = document.execCommand('copy')
  document.removeEventListener('copy', fill)
  if (!isCopied) throw new Error('The browser refused to copy.')
}

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [result, setResult] = useState<'Copied' | 'Could not copy'>()
  useEffect(() => {
    if (!result) return
    const timer = setTimeout(() => setResult(undefined), FEEDBACK_MS)
    return () => clearTimeout(timer)
  }, [result])
  const onClick = (): Promise<void> =>
    copy(text).then(
      () => setResult('Copied'),
      () => setResult('Could not copy'),
    )
  const icon = result === 'Copied' ? Check : result ? X : Copy
  return <Button className="copy" isSmall icon={icon} label={result ?? label} onClick={onClick} />
}
