import type { Composer, CursorMove } from './composer.ts'

const move = (to: CursorMove) => (composer: Composer) => composer.move(to)
const erase = (to: CursorMove) => (composer: Composer) => composer.erase(to)
const newLine = (composer: Composer): void => composer.insert('\n')

/** The keys that a shell's line editor has. Ctrl+J arrives as `enter`. */
export const EDITING_KEYS: Record<string, (composer: Composer) => void> = {
  left: move('back'),
  'ctrl+b': move('back'),
  right: move('forward'),
  'ctrl+f': move('forward'),
  'ctrl+left': move('wordBack'),
  'alt+left': move('wordBack'),
  'alt+b': move('wordBack'),
  'ctrl+right': move('wordForward'),
  'alt+right': move('wordForward'),
  'alt+f': move('wordForward'),
  home: move('lineStart'),
  'ctrl+a': move('lineStart'),
  end: move('lineEnd'),
  'ctrl+e': move('lineEnd'),
  backspace: erase('back'),
  delete: erase('forward'),
  'ctrl+d': erase('forward'),
  'ctrl+w': erase('wordBack'),
  'alt+backspace': erase('wordBack'),
  'alt+d': erase('wordForward'),
  'ctrl+u': erase('lineStart'),
  'ctrl+k': erase('lineEnd'),
  up: (composer) => composer.step(-1),
  down: (composer) => composer.step(1),
  enter: newLine,
  'alt+return': newLine,
}

/** The longest start that all the completions share. */
export function sharedStart([first = '', ...others]: readonly string[]): string {
  let length = first.length
  while (others.some((other) => !other.startsWith(first.slice(0, length)))) length--
  return first.slice(0, length)
}
