import type { KeyboardEvent } from 'react'

const TABBABLE = 'a[href], button, input, select, textarea, [tabindex]'

const isUsable = (element: Element): boolean => element.isConnected && !element.matches(':disabled')

/**
 * When the focused control goes, as an answered question's options do, the focus passes to what was around it. Tab goes
 * on from there. It never passes to another control, where a key that was meant for the first would act.
 */
export function keepFocus(): void {
  /** The focused element, and then its ancestors. */
  let path: HTMLElement[] = []

  function rescue(): void {
    const [focused] = path
    if (!focused || isUsable(focused)) return
    const around = path.find(isUsable)
    path = []
    if (document.activeElement !== document.body && document.activeElement !== focused) return
    const heir = around?.querySelector('main') ?? around
    if (!heir) return
    if (!heir.matches(TABBABLE)) {
      heir.tabIndex = -1
      heir.addEventListener('blur', () => document.activeElement === heir || heir.removeAttribute('tabindex'))
    }
    heir.focus({ preventScroll: true })
  }

  addEventListener('focusin', (event) => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement)
  })
  addEventListener('pointerdown', ({ target }) => {
    if (!path[0]?.contains(target as Node)) path = []
  })
  new MutationObserver(rescue).observe(document.body, { subtree: true, childList: true, attributeFilter: ['disabled'] })
}

/** Takes Tab from the last control of the element that handles it to the first, and back. */
export function wrapTab(event: KeyboardEvent): void {
  if (event.key !== 'Tab') return
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>(TABBABLE)].filter(
    (element) => element.tabIndex >= 0 && isUsable(element) && element.checkVisibility(),
  )
  if (event.shiftKey) stops.reverse()
  if (event.target !== stops.at(-1)) return
  event.preventDefault()
  stops[0]?.focus()
}
