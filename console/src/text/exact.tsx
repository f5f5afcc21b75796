import type { ReactNode } from 'react'
import { splitHidden } from './hidden.ts'

/** Text that a person must be able to trust by eye: each hidden character shows as its code. */
export function Exact({ children }: { children: string }): ReactNode {
  return splitHidden(children).map(({ offset, text, isHidden }) =>
    isHidden ? (
      <mark key={offset} className="hidden-character" title="A hidden or direction-changing character">
        {text}
      </mark>
    ) : (
      text
    ),
  )
}
