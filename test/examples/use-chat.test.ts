import { join } from 'node:path'
import { createServer } from 'vite'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import agent, { orders } from '../../examples/use-chat/agent.ts'
import { launchChromium } from '../support/browser.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { testServer } from '../support/server.ts'

describe.skipIf(!programs.chromium)('the useChat page', () => {
  test('batches, approves, resumes after a reload, and stops', async () => {
    const config = { batch: { window: '1h', maxWait: '1h' }, undo: { window: '1h' } }
    const { runtime, url, token } = await testServer({ agent, config })
    vi.stubEnv('TURNWISE_URL', url)
    onTestFinished(() => void vi.unstubAllEnvs())
    const vite = await createServer({
      root: join(import.meta.dirname, '../../examples/use-chat'),
      cacheDir: tempDir(),
      logLevel: 'error',
      server: { host: '127.0.0.1', port: 0 },
    })
    onTestFinished(() => vite.close())
    await vite.listen()
    const browser = await launchChromium()
    onTestFinished(() => browser.close())
    const page = await browser.newPage()
    page.setDefaultTimeout(60_000)
    const errors: Error[] = []
    page.on('pageerror', (error) => errors.push(error))
    await page.goto(`${vite.resolvedUrls?.local[0]}#token=${token}`)

    /** Types the messages, and closes their batch once the server has them all. */
    async function say(...texts: string[]) {
      for (const text of texts) {
        await page.getByLabel('Message').fill(text)
        await page.keyboard.press('Enter')
        await page.getByText(text, { exact: true }).waitFor()
      }
      const last = async () => (await runtime.view('demo')).messages.at(-1)
      await expect.poll(last).toMatchObject({ text: texts.at(-1) })
      await runtime.release('demo', (await last())?.id ?? '')
    }

    await page.getByLabel('Pictures').setInputFiles(join(import.meta.dirname, '../../docs/images/console.png'))
    await say('hello', 'it came broken', 'I want a refund', 'please', 'are you there?', 'thanks', 'it was 1002')
    await page.getByRole('button', { name: 'Approve' }).waitFor()
    await page.getByRole('button', { name: 'Approve' }).click()
    await page.getByText('That is done.').waitFor()
    expect(await page.locator('.assistant').count()).toBe(1)
    expect(orders.get(1002)).toBe('refunded')

    await say('cancel 1001')
    await page.getByText('Okay, I plan to: cancel order 1001.').waitFor()
    await page.reload()
    await page.getByRole('button', { name: 'Stop' }).click()
    await page.getByText('Stopped.').waitFor()
    expect(await page.getByText('Okay, I plan to').count()).toBe(1)
    expect((await runtime.view('demo')).actions).toMatchObject([{ state: 'done' }, { state: 'cancelled' }])
    const restored = page.getByAltText('console.png')
    await expect.poll(() => restored.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(0)
    expect(await restored.getAttribute('src')).toMatch(/^blob:/)
    expect(errors).toEqual([])
  })
})
