import { lazy, type ReactNode, Suspense } from 'react'
import { CopyButton } from '../ui/copy-button.tsx'
import { Fallback } from '../ui/placeholder.tsx'
import { Exact } from './exact.tsx'
import { hasHidden } from './hidden.ts'

const Highlighted = lazy(() => import('./highlighted.tsx'))
const LONGEST_HIGHLIGHTED = 20_000

export function CodeBlock({ code, language }: { code: string; language?: string }): ReactNode {
  const plain = <Exact>{code}</Exact>
  return (
    <div className="code-block">
      <div className="code-head">
        <span>{language}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <Scrolling>
        <code>
          {language && code.length <= LONGEST_HIGHLIGHTED && !hasHidden(code) ? (
            <Fallback to={plain}>
              <Suspense fallback={plain}>
                <Highlighted code={code} language={language} />
              </Suspense>
            </Fallback>
          ) : (
            plain
          )}
        </code>
      </Scrolling>
    </div>
  )
}

/** Preformatted text that may scroll, and that the keyboard can therefore reach. */
export function Scrolling({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <pre className={className} tabIndex={0} dir="ltr">
      {children}
    </pre>
  )
}
