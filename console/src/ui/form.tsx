import { type ComponentProps, type KeyboardEvent, type ReactNode, useId } from 'react'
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

interface TextFieldProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string
  hint?: string
  onChange(text: string): void
}

/** A labelled line of text. Its hint is read out after its name, and is no part of that. */
export function TextField({ label, hint, onChange, ...props }: TextFieldProps): ReactNode {
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        dir="auto"
        autoComplete="off"
        aria-describedby={hint && `${id}-hint`}
        {...props}
        onChange={(event) => onChange(event.target.value)}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  )
}
