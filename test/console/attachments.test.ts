import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { BROWSER, shows, thread, useScenes } from './harness.ts'
import { look } from './look.ts'

const PNG = readFileSync(join(import.meta.dirname, '../../docs/images/console.png'))
const SCRIPT = '<script>localStorage.setItem("ran", "yes")</script>'
const SVG = `<svg xmlns="http://www.w3.org/2000/svg">${SCRIPT}</svg>`

const file = (name: string, mediaType: string, content: string | Buffer) => ({
  name,
  mediaType,
  url: `data:${mediaType};base64,${Buffer.from(content).toString('base64')}`,
})
const widthOf = (page: Page, name: string) =>
  page
    .getByAltText(name)
    .last()
    .evaluate((image: HTMLImageElement) => image.naturalWidth)

describe.skipIf(!programs.chromium)('attachments in the console', () => {
  const scene = useScenes()

  it.runIf(BROWSER === 'chromium')('shows pictures and saves files, with the token', async () => {
    const { runtime, open, reply } = await scene({ basePath: '/chat' })
    const attachments = [
      file('screen.png', 'image/png', PNG),
      file('report.pdf', 'application/pdf', 'x'.repeat(40_000)),
      file('torn.png', 'image/png', 'no picture'),
    ]
    await runtime.send('s', { text: 'Does the screen match the report?', attachments, now: true })
    await reply('It does, but for the last row.')
    const page = await open()
    await expect.poll(() => widthOf(page, 'screen.png')).toBeGreaterThan(0)
    await shows(thread(page), 'torn.png')
    await look(page, 'attachments')

    const saving = page.waitForEvent('download')
    await page.getByRole('button', { name: 'report.pdf 40 KiB' }).click()
    const saved = await saving
    expect([saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8')]).toEqual([
      'report.pdf',
      'x'.repeat(40_000),
    ])
    await page.getByAltText('screen.png').click()
    await page.getByRole('dialog').getByAltText('screen.png').waitFor()
  })

  it('fetches only the pictures that are in sight, and says why one cannot be fetched', async () => {
    const { runtime, context, open } = await scene()
    for (let n = 1; n <= 20; n++)
      await runtime.send('s', { id: `m${n}`, attachments: [file(`${n}.png`, 'image/png', PNG)] })
    const fetched: string[] = []
    await context.route('**/attachments/*', (route) => {
      fetched.push(route.request().url())
      return route.request().url().includes('/m19/') ? route.abort() : route.continue()
    })
    const page = await open()
    await expect.poll(() => widthOf(page, '20.png')).toBeGreaterThan(0)
    await shows(thread(page).getByRole('alert'), 'did not answer')
    expect(fetched.length).toBeLessThan(10)
  })

  it.runIf(BROWSER === 'chromium')(
    'lets no HTML or SVG run as its page, through any blob address that it makes',
    async () => {
      const { runtime, context, open } = await scene()
      const attachments = [
        file('page.html', 'text/html', SCRIPT),
        file('drawing.svg', 'image/svg+xml', SVG),
        file('disguised.png', 'image/png', SVG),
      ]
      await runtime.send('s', { attachments })
      await context.addInitScript(() => {
        const create = URL.createObjectURL
        const blobTypes: string[] = []
        Object.assign(window, { blobTypes })
        URL.createObjectURL = (blob) => {
          blobTypes.push((blob as Blob).type)
          return create(blob)
        }
      })
      const page = await open()
      for (const { name } of attachments)
        await Promise.all([page.waitForEvent('download'), page.locator('.file', { hasText: name }).click()])
      expect(await page.evaluate('[blobTypes.toSorted(), localStorage.getItem("ran")]')).toEqual([
        [...Array(3).fill('application/octet-stream'), 'image/png'],
        null,
      ])
    },
  )
})
