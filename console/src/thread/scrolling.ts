const AT_END_PX = 6
const NEAR_START_PX = 600

interface Callbacks {
  onFollowing(isFollowing: boolean): void
  onNearStart(): void
}

/**
 * Follows new content while the reader is at the end. Anywhere else it holds what they are reading in place, whatever
 * grows, folds away or is paged in around it.
 */
export class ScrollKeeper {
  readonly #scroller: HTMLElement
  readonly #callbacks: Callbacks
  readonly #observer = new ResizeObserver(() => this.#restore())
  #isFollowing = true
  #scrollTop = 0
  /** Several, since the first may be gone by the time that it is needed. `top` is measured within the content. */
  #anchors: { element: Element; top: number }[] = []

  constructor(scroller: HTMLElement, callbacks: Callbacks) {
    this.#scroller = scroller
    this.#callbacks = callbacks
    for (const element of [scroller, ...scroller.children]) this.#observer.observe(element)
    scroller.addEventListener('scroll', this.#onScroll, { passive: true })
    scroller.addEventListener('click', this.#onClick)
  }

  close(): void {
    this.#observer.disconnect()
    this.#scroller.removeEventListener('scroll', this.#onScroll)
    this.#scroller.removeEventListener('click', this.#onClick)
  }

  toEnd(): void {
    this.#follow(true)
    this.#restore()
  }

  /** Brings it to the upper part of the view, and holds it there. */
  show(part: Element | Range): void {
    this.#scroller.scrollTop = this.#topOf(part) - this.#scroller.clientHeight / 3
    this.#isFollowing = false
    this.#anchors = []
    this.#restore()
  }

  readonly #onScroll = (): void => {
    const { scrollTop } = this.#scroller
    if (scrollTop === this.#scrollTop) return
    if (this.#isAtEnd()) this.#follow(true)
    else if (scrollTop < this.#scrollTop) this.#follow(false)
    this.#restore()
  }

  /** What the reader unfolds opens downward from where they clicked. */
  readonly #onClick = ({ target }: Event): void => {
    const element = (target as Element).closest('[aria-expanded=false]')
    if (!element) return
    this.#isFollowing = false
    this.#anchors = [{ element, top: this.#topOf(element) }]
  }

  #restore(): void {
    const scroller = this.#scroller
    const anchor = this.#anchors.find(({ element }) => element.isConnected)
    const shift = anchor ? this.#topOf(anchor.element) - anchor.top : 0
    if (this.#isFollowing) scroller.scrollTop = scroller.scrollHeight
    else if (Math.abs(shift) >= 1) scroller.scrollTop += shift
    this.#scrollTop = scroller.scrollTop
    this.#follow(this.#isAtEnd())
    this.#anchors = this.#isFollowing ? [] : this.#findAnchors()
    if (scroller.scrollTop < NEAR_START_PX) this.#callbacks.onNearStart()
  }

  #findAnchors(): { element: Element; top: number }[] {
    const elements = [...this.#scroller.querySelectorAll('.thread-item')]
    const edge = this.#scroller.getBoundingClientRect().top
    let [low, high] = [0, elements.length - 1]
    while (low < high) {
      const middle = (low + high) >> 1
      if ((elements[middle]?.getBoundingClientRect().bottom ?? edge) > edge) high = middle
      else low = middle + 1
    }
    return elements.slice(low, low + 4).map((element) => ({ element, top: this.#topOf(element) }))
  }

  #topOf(part: Element | Range): number {
    return part.getBoundingClientRect().top - this.#scroller.getBoundingClientRect().top + this.#scroller.scrollTop
  }

  #isAtEnd(): boolean {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller
    return scrollHeight - scrollTop - clientHeight < AT_END_PX
  }

  #follow(isFollowing: boolean): void {
    this.#isFollowing = isFollowing
    this.#callbacks.onFollowing(isFollowing)
  }
}
