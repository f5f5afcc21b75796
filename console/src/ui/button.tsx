import type { LucideIcon } from 'lucide-react'
import { type ComponentProps, type ReactNode, useMemo } from 'react'

export interface ButtonProps extends ComponentProps<'button'> {
  tone?: 'primary' | 'outline' | 'quiet' | 'danger'
  icon?: LucideIcon
  /** Names a button that shows only its icon. */
  label?: string
  isSmall?: boolean
  /** Unlike `disabled`, it keeps the keyboard's focus. */
  isBusy?: boolean
}

export function Button({
  tone = 'quiet',
  icon: Icon,
  label,
  isSmall,
  isBusy,
  children,
  ...props
}: ButtonProps): ReactNode {
  // The toolbar and the composer render on every frame of a stream.
  const icon = useMemo(() => Icon && <Icon />, [Icon])
  const classes = ['button', tone, isSmall && 'small', label && 'icon-only', props.className]
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      aria-disabled={isBusy || undefined}
      {...props}
      className={classes.filter(Boolean).join(' ')}
    >
      {icon}
      {children}
    </button>
  )
}
