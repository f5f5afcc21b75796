import { Check, type LucideIcon } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { Button } from './button.tsx'

interface MenuProps {
  label: string
  icon: LucideIcon
  opensUp?: boolean
  children: ReactNode
}

export function Menu({ label, icon, opensUp, children }: MenuProps): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const frame = useRef<HTMLDivElement>(null)
  const button = useRef<HTMLButtonElement>(null)
  const items = (): HTMLElement[] => [...(frame.current?.querySelectorAll<HTMLElement>('.menu-item') ?? [])]

  useEffect(() => {
    if (!isOpen) return
    frame.current?.querySelector<HTMLElement>('.menu-item')?.focus()
    const closeIfOutside = ({ target }: Event): unknown => frame.current?.contains(target as Node) || setOpen(false)
    addEventListener('pointerdown', closeIfOutside)
    return () => removeEventListener('pointerdown', closeIfOutside)
  }, [isOpen])

  function close(): void {
    button.current?.focus()
    setOpen(false)
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape' || event.key === 'Tab') {
      event.stopPropagation()
      close()
      return
    }
    const all = items()
    const index = all.indexOf(event.target as HTMLElement)
    const next = { ArrowDown: (index + 1) % all.length, ArrowUp: index - 1, Home: 0, End: -1 }[event.key]
    if (next === undefined) return
    event.preventDefault()
    all.at(next)?.focus()
  }

  return (
    <div className="menu" ref={frame}>
      <Button
        ref={button}
        icon={icon}
        label={label}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      />
      {isOpen && (
        <div
          className={opensUp ? 'menu-list up' : 'menu-list'}
          role="menu"
          aria-label={label}
          onKeyDown={onKeyDown}
          onClick={close}
        >
          {children}
        </div>
      )}
    </div>
  )
}

interface MenuItemProps {
  icon?: LucideIcon
  /** Makes it a switch. */
  isOn?: boolean
  isDestructive?: boolean
  onClick(): unknown
  children: ReactNode
}

export function MenuItem({ icon: Icon, isOn, isDestructive, onClick, children }: MenuItemProps): ReactNode {
  const role = isOn === undefined ? { role: 'menuitem' } : { role: 'menuitemcheckbox', 'aria-checked': isOn }
  return (
    <button
      type="button"
      {...role}
      tabIndex={-1}
      className={isDestructive ? 'menu-item destructive' : 'menu-item'}
      onClick={onClick}
    >
      {Icon && <Icon />}
      {children}
      {isOn && <Check className="menu-check" />}
    </button>
  )
}
