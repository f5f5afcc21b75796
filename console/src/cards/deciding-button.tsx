import { type ReactNode, useEffect, useState } from 'react'
import { Button, type ButtonProps } from '../ui/button.tsx'

const ARMING_MS = 400

/** A button whose press cannot be taken back. A click in its first moments was meant for whatever stood there before. */
export function DecidingButton({ onDecide, ...props }: ButtonProps & { onDecide(): unknown }): ReactNode {
  const [isArmed, setArmed] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS)
    return () => clearTimeout(timer)
  }, [])
  return <Button {...props} data-deciding disabled={!isArmed} onClick={() => onDecide()} />
}
