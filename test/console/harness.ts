import type { Browser, BrowserContext, BrowserContextOptions, Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest'
import type { Agent, Config, RuntimeOptions } from '../../src/index.ts'
import { findConsole } from '../../src/server/console-files.ts'
import type { ServerOptions } from '../../src/server/index.ts'
import { launchChromium, launchFirefox } from '../support/browser.ts'
import { programs } from '../support/programs.ts'
import { testServer } from '../support/server.ts'
import { type LinkShape, shapedLink } from '../support/slow-link.ts'
import { paceClicks } from './clicking.ts'
import { puppet } from './puppet.ts'

/** Nothing closes or runs by itself while a test looks. */
const PATIENT: Config = { batch: { window: '10m', typingWindow: '10m', maxWait: '10m' }, undo: { window: '10m' } }

/** For a scene's `config`: the timers that people get. */
export const DEFAULT_TIMERS: Config = { batch: {}, undo: {} }

/** Without a graphics card, a spinner that turns costs more than all else on a page that waits. */
const PROFILE: BrowserContextOptions = {
  viewport: { width: 1280, height: 800 },
  locale: 'en-GB',
  reducedMotion: 'reduce',
}

const LAUNCHERS = { chromium: launchChromium, firefox: launchFirefox }
type BrowserName = keyof typeof LAUNCHERS

/** The browser of the suites that name none. In Firefox, Playwright sees neither downloads nor requests' bodies. */
export const BROWSER = (process.env.CONSOLE_BROWSER ?? 'chromium') as BrowserName
if (!(BROWSER in LAUNCHERS)) throw new Error(`CONSOLE_BROWSER: expected chromium or firefox, not "${BROWSER}".`)

export interface SceneOptions extends Partial<Omit<RuntimeOptions, 'agent'>> {
  agent?: Partial<Agent>
  context?: BrowserContextOptions
  basePath?: string
  /** Puts a network between the browser and the server. The scene's `link` cuts and mends it. */
  link?: LinkShape
  authenticate?: ServerOptions['authenticate']
}

/** In Firefox, `fill` assigns to a field's `value`, which React takes for a change of its own and doesn't report. */
function showFillsToReact() {
  function onInput({ target, isTrusted }: Event) {
    const field = target as HTMLInputElement
    if (isTrusted || typeof field.selectionStart !== 'number') return
    const { value, selectionStart, selectionEnd } = field
    field.value = `${value} `
    Reflect.set(Object.getPrototypeOf(field), 'value', value, field)
    field.setSelectionRange(selectionStart, selectionEnd)
  }
  addEventListener('input', onInput, { capture: true })
}

/** Call it in a suite. It gives a function that starts a server with the console, and a browser profile to visit it. */
export function useScenes(browserName = BROWSER) {
  let browser: Browser
  beforeAll(async () => {
    browser = await LAUNCHERS[browserName]()
  })
  afterAll(() => browser?.close())

  return async function scene({ agent: extra, context: profile, config, link: shape, ...options }: SceneOptions = {}) {
    const { agent, ...strings } = puppet(extra)
    const serverOptions = { agent, consoleDir: findConsole(), config: { ...PATIENT, ...config }, ...options }
    const direct = await testServer(serverOptions)
    const link = await shapedLink(direct.url, shape)
    const server = { ...direct, url: shape ? link.url : direct.url }

    /** A browser profile, which shares nothing with another. */
    async function newProfile() {
      const context = await browser.newContext({ ...PROFILE, ...profile })
      context.setDefaultTimeout(60_000)
      if (browserName === 'firefox') await context.addInitScript(showFillsToReact)
      // Whatever a test is about, the page may not throw, break its content policy, or call another host.
      const faults: string[] = []
      context.on('weberror', (error) => faults.push(String(error.error())))
      context.on('console', (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()))
      context.on(
        'request',
        (request) =>
          /^http/.test(request.url()) && new URL(request.url()).origin !== origin && faults.push(request.url()),
      )
      onTestFinished(async () => {
        await context.close()
        expect(faults).toEqual([])
      })
      return context
    }
    const { origin } = new URL(server.url)
    const context = await newProfile()

    /** Opens a link in a browser of that person's own, and goes on to a route. */
    async function openAs({ token }: { token: string }, route = '/sessions/s') {
      const page = await (await newProfile()).newPage()
      paceClicks(page)
      await page.goto(`${server.url}/#token=${token}`)
      await button(page, 'Preferences').waitFor()
      await page.goto(`${server.url}/#${route}`)
      return page
    }

    let isSignedIn = false
    /** Opens a tab at a route, signing in by the printed link first. */
    async function open(route = '/sessions/s') {
      const page = await context.newPage()
      paceClicks(page)
      if (!isSignedIn) await page.goto(`${server.url}/#token=${server.token}`)
      isSignedIn = true
      await page.goto(`${server.url}/#${route}`)
      await page.getByRole('heading', { level: 1 }).first().waitFor()
      return page
    }
    const say = (text: string, id = 's') => server.runtime.send(id, { text, now: true })
    const serveAgain = (parts: Pick<RuntimeOptions, 'store'>) =>
      testServer({ ...serverOptions, ...parts, port: Number(new URL(direct.url).port) })
    return { ...server, ...strings, context, link, open, openAs, say, serveAgain }
  }
}

/** Runs a suite in Chromium and in Firefox. */
export function describeInBoth(name: string, suite: (scene: ReturnType<typeof useScenes>) => void) {
  for (const browserName of ['chromium', 'firefox'] as const)
    describe.skipIf(!programs[browserName])(`${name}, in ${browserName}`, () => suite(useScenes(browserName)))
}

export type Scene = Awaited<ReturnType<ReturnType<typeof useScenes>>>

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true })
export const composer = (page: Page) => page.getByRole('textbox', { name: 'Message', exact: true })
export const note = (page: Page) => page.getByRole('textbox', { name: 'Internal note' })
export const dialog = (page: Page) => page.getByRole('dialog')
export const thread = (page: Page) => page.getByRole('log')
export const toolbar = (page: Page) => page.getByRole('toolbar')
export const card = (page: Page, description: string) => page.getByRole('group', { name: `Action: ${description}` })
export const message = (page: Page, text: string) => page.locator('.message', { hasText: text })

export const shows = (within: Locator, text: string) => expect.poll(() => within.innerText()).toContain(text)
export const isSignedInAs = (page: Page, name: string) =>
  expect.poll(() => page.locator('.account bdi').allInnerTexts()).toEqual([name])
export const hasStatus = (page: Page, label: string) =>
  expect.poll(() => page.locator('.status').innerText()).toBe(label)

export async function type(page: Page, text: string, key = 'Enter') {
  await composer(page).fill(text)
  await composer(page).press(key)
}

/** All that the console keeps in the browser, with the start of each attachment's content. */
export const stored = (page: Page) =>
  page.evaluate(async () => {
    const result = <Value>(request: IDBRequest<Value>) =>
      new Promise<Value>((resolve) => request.addEventListener('success', () => resolve(request.result)))
    const files = []
    for (const { name = '' } of await indexedDB.databases()) {
      const database = await result(indexedDB.open(name))
      for (const store of database.objectStoreNames)
        files.push(...(await result(database.transaction(store).objectStore(store).getAll())))
      database.close()
    }
    const cut = (_: string, value: unknown) =>
      typeof value === 'string' && value.startsWith('data:') ? value.slice(0, 10_000) : value
    return JSON.stringify([localStorage, sessionStorage, files], cut)
  })

export const attach = (page: Page, name: string, mimeType: string, content: string | Buffer) =>
  page.locator('input[type=file]').setInputFiles({ name, mimeType, buffer: Buffer.from(content) })

export async function choose(page: Page, item: string, menu = 'More') {
  await button(page, menu).click()
  await page.getByRole('menu').getByText(item, { exact: true }).click()
}

/** Replaces notifications by a record of them in `raised`, and of those that were closed in `withdrawn`. */
export function recordNotifications(context: BrowserContext) {
  return context.addInitScript(() => {
    const raised: string[] = []
    const withdrawn: string[] = []
    class Recorded {
      static permission = 'granted'
      static requestPermission = async () => 'granted'
      close: () => void
      constructor(title: string, { body }: { body: string }) {
        raised.push(`${title} / ${body}`)
        this.close = () => withdrawn.push(title)
      }
    }
    Object.assign(window, { Notification: Recorded, raised, withdrawn })
    document.hasFocus = () => false
  })
}
