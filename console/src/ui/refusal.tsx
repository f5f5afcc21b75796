import { CircleAlert } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { hasCode } from 'turnwise/client'
import { inSentences } from '../text/faults.ts'
import { Button } from './button.tsx'

export interface RunningCommand {
  /** Runs one command at a time, and says whether it went through. */
  run(command: () => Promise<unknown>): Promise<boolean>
  /** Runs one that must not wait for another, such as a stop. */
  runAtOnce(command: () => Promise<unknown>): void
  isBusy: boolean
  /** Why the last one was refused. */
  refusal: string | undefined
  dismiss(): void
}

export function messageOf(error: unknown): string {
  if (hasCode(error, 'invalid_input')) return inSentences(error.message)
  return error instanceof Error ? error.message : String(error)
}

/** Gives a control its own place for a refusal, so that the reason shows where the person acted. */
export function useCommand(): RunningCommand {
  const [isBusy, setBusy] = useState(false)
  const [refusal, setRefusal] = useState<string>()
  const isRunning = useRef(false)

  async function run(command: () => Promise<unknown>): Promise<boolean> {
    if (isRunning.current) return false
    isRunning.current = true
    setBusy(true)
    setRefusal(undefined)
    try {
      await command()
      return true
    } catch (error) {
      setRefusal(messageOf(error))
      return false
    } finally {
      isRunning.current = false
      setBusy(false)
    }
  }

  function runAtOnce(command: () => Promise<unknown>): void {
    setRefusal(undefined)
    command().catch((error: unknown) => setRefusal(messageOf(error)))
  }

  return { run, runAtOnce, isBusy, refusal, dismiss: () => setRefusal(undefined) }
}

export function Refusal({ children }: { children: string | undefined }): ReactNode {
  if (!children) return null
  return (
    <p className="refusal" role="alert">
      <CircleAlert />
      {children}
    </p>
  )
}

/** A refusal that has no control to stand beside. */
export function RefusalStrip({ children, onDismiss }: { children: string | undefined; onDismiss(): void }): ReactNode {
  if (!children) return null
  return (
    <div className="strip">
      <Refusal>{children}</Refusal>
      <Button isSmall onClick={onDismiss}>
        Dismiss
      </Button>
    </div>
  )
}
