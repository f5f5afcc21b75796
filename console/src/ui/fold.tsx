import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'

interface FoldProps {
  summary: ReactNode
  /** Holds until the person opens or closes it. */
  isOpenByDefault?: boolean
  className?: string
  children: ReactNode
}

/** A line that opens to show more. What is folded away is not rendered. */
export function Fold({ summary, isOpenByDefault = false, className = '', children }: FoldProps): ReactNode {
  const [choice, setChoice] = useState<boolean>()
  const isOpen = choice ?? isOpenByDefault
  return (
    <div className={`fold ${className}`}>
      <FoldButton isOpen={isOpen} onToggle={setChoice}>
        {summary}
      </FoldButton>
      {isOpen && <div className="fold-body">{children}</div>}
    </div>
  )
}

interface FoldButtonProps {
  isOpen: boolean
  onToggle(isOpen: boolean): void
  children: ReactNode
}

export function FoldButton({ isOpen, onToggle, children }: FoldButtonProps): ReactNode {
  return (
    <button type="button" className="fold-button" aria-expanded={isOpen} onClick={() => onToggle(!isOpen)}>
      {children}
      <ChevronRight className="chevron" />
    </button>
  )
}
