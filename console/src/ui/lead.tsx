import { type ReactNode, type RefObject, useEffect } from 'react'

/**
 * The sentence over a dialog's list. It takes the focus at first, so that a stray Enter ends no row, and its `ref` can
 * give that back when a row has gone with its button.
 */
export function Lead({ ref, children }: { ref: RefObject<HTMLParagraphElement | null>; children: string }): ReactNode {
  useEffect(() => ref.current?.focus(), [ref])
  return (
    <p ref={ref} className="muted lead" tabIndex={-1}>
      {children}
    </p>
  )
}
