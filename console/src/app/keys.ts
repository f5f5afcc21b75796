import { type KeyboardEvent as ReactKeyboardEvent, type RefObject, useEffect, useEffectEvent } from 'react'

const isApple = /Mac|iPhone|iPad/.test(navigator.platform)

export const MOD = isApple ? '⌘' : 'Ctrl'

/** With a digit, Option types a character on a Mac, and Ctrl changes tabs elsewhere. */
export const CHOICE_MOD = isApple ? 'Ctrl' : 'Alt'

type AnyKeyEvent = KeyboardEvent | ReactKeyboardEvent

export const hasMod = (event: AnyKeyEvent): boolean => (isApple ? event.metaKey : event.ctrlKey) && !event.altKey

export const hasChoiceMod = ({ altKey, ctrlKey, metaKey, shiftKey }: AnyKeyEvent): boolean =>
  !metaKey && !shiftKey && (isApple ? ctrlKey && !altKey : altKey && !ctrlKey)

/** Whether the key belongs to an input method. Safari sends its Enter after the composition's end, with code 229. */
export const isComposing = ({ nativeEvent }: ReactKeyboardEvent): boolean =>
  nativeEvent.isComposing || nativeEvent.keyCode === 229

/** On a touch screen Enter makes a new line, and focus would raise the keyboard. */
export const isTouch = (): boolean => matchMedia('(pointer: coarse)').matches

/** A shortcut of the whole page: Ctrl or ⌘ with this key. */
export function useShortcut(key: string, act: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!hasMod(event) || event.key.toLowerCase() !== key || document.querySelector('dialog[open]')) return
    event.preventDefault()
    if (!event.repeat) act()
  })
  useEffect(() => {
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [])
}

/** Typing goes to this field when nothing else has a use for it, as after a pressed button has gone. */
export function useStrayTyping(field: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    function onKey({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): void {
      const isStray = target instanceof Element && !target.closest('input, textarea, select, dialog, [role=menu]')
      if (isStray && /^\S$/u.test(key) && !ctrlKey && !metaKey && !altKey) field.current?.focus()
    }
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [field])
}
