import type { ComponentProps, KeyboardEvent, ReactNode } from 'react'
import { hasMod, isComposing } from '../app/keys.ts'

interface FormProps extends Omit<ComponentProps<'form'>, 'onSubmit'> {
  onSubmit(): unknown
  onEscape?(): void
}

/** A form that an input method's Enter never submits, and that Ctrl+Enter submits from any field. */
export function Form({ onSubmit, onEscape, ...props }: FormProps): ReactNode {
  function onKeyDown(event: KeyboardEvent<HTMLFormElement>): void {
    if (isComposing(event)) {
      if (event.key === 'Enter' && !event.nativeEvent.isComposing) event.preventDefault()
    } else if (event.key === 'Escape') onEscape?.()
    else if (event.key === 'Enter' && hasMod(event)) {
      event.preventDefault()
      event.currentTarget.requestSubmit()
    }
  }
  return (
    <form
      {...props}
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault()
        onSubmit()
      }}
    />
  )
}

/** A ref for the first field of a form that the person has just opened. */
export function focusOnMount(element: HTMLElement | null): void {
  element?.focus()
}
