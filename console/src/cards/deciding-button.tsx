import { type ReactNode, useEffect, useState } from 'react'
import { Button, type ButtonProps } from '../ui/button.tsx'

const ARMING_MS = 400

/**
 * A button whose press cannot be taken back. It ignores a click that was meant for whatever stood there before: one in
 * its first moments, and the second of a double click.
 */
export function DecidingButton({ onDecide, ...props }: ButtonProps & { onDecide(): unknown }): ReactNode {
  const [isArmed, setArmed] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS)
    return () => clearTimeout(timer)
  }, [])
  return <Button {...props} data-deciding disabled={!isArmed} onClick={({ detail }) => detail <= 1 && onDecide()} />
}
