import { isTouch } from '../app/keys.ts'

export const COMPOSER_ID = 'composer'

export function focusComposer(): void {
  if (!isTouch()) document.getElementById(COMPOSER_ID)?.focus()
}
