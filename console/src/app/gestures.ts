const CONTROLS = 'button, a[href], [type=checkbox], [type=radio], label:has([type=checkbox], [type=radio])'
/** A browser may count clicks by the system's setting, but not all do, and none counts keys. */
const DOUBLE_MS = 300
const DOUBLE_CLICK_PX = 4
const DOUBLE_TAP_PX = 24
const FIRST = { capture: true }

const isOnControl = ({ target }: Event): boolean => target instanceof Element && target.closest(CONTROLS) !== null

function drop(event: Event): void {
  event.preventDefault()
  event.stopImmediatePropagation()
}

/**
 * One gesture gives one command. A double click, a double tap, and an Enter that is doubled or held each count once:
 * the rest would undo the command, or hit whatever has taken the control's place. No control needs a guard of its own.
 */
export function countGesturesOnce(): void {
  countClicksOnce()
  countEnterOnce()
}

function countClicksOnce(): void {
  let release: PointerEvent | undefined
  let isRepeat = false
  let beganOnControl = false

  function onPointerDown({ pointerType, timeStamp, x, y }: PointerEvent): void {
    const nearPx = pointerType === 'mouse' ? DOUBLE_CLICK_PX : DOUBLE_TAP_PX
    isRepeat =
      release !== undefined &&
      timeStamp - release.timeStamp < DOUBLE_MS &&
      Math.hypot(x - release.x, y - release.y) < nearPx
  }

  function onPointerUp(event: PointerEvent): void {
    release = event
  }

  /** Two clicks with a key between them are two gestures. */
  function forget(): void {
    release = undefined
  }

  /** A double click on text still selects it. A click without a count comes from a key or a screen reader. */
  function onPress(event: MouseEvent): void {
    if (event.detail === 0) return
    if (event.detail === 1 && !isRepeat) beganOnControl = isOnControl(event)
    else if (beganOnControl || isOnControl(event)) drop(event)
  }

  addEventListener('pointerdown', onPointerDown, FIRST)
  addEventListener('pointerup', onPointerUp, FIRST)
  addEventListener('keydown', forget, FIRST)
  // The button's going down would move the focus from where the command has put it.
  addEventListener('mousedown', onPress, FIRST)
  addEventListener('click', onPress, FIRST)
}

function countEnterOnce(): void {
  /** When Enter last went down, if the person has done nothing since. */
  let enterMs: number | undefined

  function onKeyDown(event: KeyboardEvent): void {
    const isEnter = event.key === 'Enter' && !event.isComposing && event.keyCode !== 229
    if (isEnter && enterMs !== undefined && (event.repeat || event.timeStamp - enterMs < DOUBLE_MS)) drop(event)
    enterMs = isEnter ? event.timeStamp : undefined
  }

  function forget(): void {
    enterMs = undefined
  }

  addEventListener('keydown', onKeyDown, FIRST)
  // An Enter that made a new line was no command.
  addEventListener('beforeinput', forget, FIRST)
  addEventListener('input', forget, FIRST)
  addEventListener('pointerdown', forget, FIRST)
}
