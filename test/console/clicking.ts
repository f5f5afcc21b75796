import { setTimeout as sleep } from 'node:timers/promises'
import type { Locator, Page } from 'playwright-core'

/** A little over the time within which the console takes a second click for half of a double click. */
const PAUSE_MS = 320

const clickedMs = new WeakMap<Page, number>()
let isPaced = false

/** Has `click` pause between two clicks, as a person does who means both. Otherwise a fast machine would double-click. */
export function paceClicks(page: Page): void {
  if (isPaced) return
  isPaced = true
  const locators: Locator = Object.getPrototypeOf(page.locator('body'))
  const { click } = locators
  locators.click = async function (this: Locator, options) {
    await sleep(Math.max(0, (clickedMs.get(this.page()) ?? 0) + PAUSE_MS - Date.now()))
    await click.call(this, options)
    clickedMs.set(this.page(), Date.now())
  }
}
