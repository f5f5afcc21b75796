import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type axe from 'axe-core'
import type { Page } from 'playwright-core'
import { expect } from 'vitest'

const DESKTOP = { width: 1280, height: 800 }
const PHONE = { width: 375, height: 760 }

const AXE = readFileSync(new URL(import.meta.resolve('axe-core/axe.min.js')), 'utf8')

/** The dark page differs from the light one only in its colours, so axe's other rules would find the same again. */
const LOOKS = [
  { name: 'phone', colorScheme: 'light', viewport: PHONE, runOnly: undefined },
  { name: 'dark', colorScheme: 'dark', viewport: DESKTOP, runOnly: ['color-contrast', 'link-in-text-block'] },
  { name: 'light', colorScheme: 'light', viewport: DESKTOP, runOnly: undefined },
] as const

/** Checks the page as it is now at phone width, in dark and in light. `SCREENSHOTS=DIR` also saves a picture of each. */
export async function look(page: Page, state: string) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE)
  for (const { name, colorScheme, viewport, runOnly } of LOOKS) {
    await page.emulateMedia({ colorScheme })
    // Playwright cannot set that in Firefox, so there it takes the console's own switch.
    if (page.context().browser()?.browserType().name() !== 'chromium')
      await page.evaluate((theme) => document.documentElement.setAttribute('data-theme', theme), colorScheme)
    await page.setViewportSize(viewport)
    const faults = await page.evaluate(async (runOnly) => {
      await new Promise(requestAnimationFrame)
      for (const animation of document.getAnimations())
        if (animation.effect?.getTiming().iterations === 1) animation.finish()
      // This one is dear, and never finds anything serious.
      const rules = { region: { enabled: false } }
      const options = { resultTypes: ['violations' as const], preload: false, rules, runOnly: runOnly && [...runOnly] }
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(options)
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
      const tooWide = [...document.querySelectorAll('html, .scroller, dialog')].filter(
        (box) => box.scrollWidth > box.clientWidth,
      )
      return [
        ...serious.flatMap(({ id, nodes }) =>
          nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
        ),
        ...tooWide.map((box) => `${box.tagName}.${box.className} scrolls sideways`),
      ]
    }, runOnly)
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${state}-${name}.png`) })
    expect.soft(faults, `${state}, ${name}`).toEqual([])
  }
}
