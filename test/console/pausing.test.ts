import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import type { Tool } from '../../src/index.ts'
import { backUp } from '../../src/stores/sqlite/backup.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import {
  BROWSER,
  button,
  card,
  composer,
  dialog,
  hasStatus,
  message,
  recordNotifications,
  shows,
  thread,
  toolbar,
  type,
  useScenes,
} from './harness.ts'
import { look } from './look.ts'

const ANN = { id: 'Ann', name: 'Ann', role: 'participant' } as const

const banner = (page: Page) => page.getByRole('region', { name: 'Pause' })

describe.skipIf(!programs.chromium)('halting work in the console', { timeout: 400_000 }, () => {
  const scene = useScenes()

  it('a pause freezes a window, keeps messages, and lets an approval wait for the resuming', async () => {
    const { runtime, open, say, reply, nextRun } = await scene()
    await say('tell Bob, and restart the pool')
    await reply((step) => {
      step.propose('shell', { command: 'systemctl restart pool' })
      step.propose('email', { to: 'Bob' })
    })
    const page = await open()
    await shows(card(page, 'email Bob'), 'Runs in')
    await look(page, 'pausable')
    await button(toolbar(page), 'Pause').dblclick()
    await hasStatus(page, 'Paused by you')
    await shows(banner(page), 'You paused this session')
    await shows(card(page, 'email Bob'), 'Nothing counts down')
    const restart = card(page, 'run systemctl restart pool')
    await button(restart, 'Approve').click()
    await shows(restart, 'It starts when the session is resumed.')
    expect(await composer(page).getAttribute('placeholder')).toContain('Messages are kept')
    await type(page, 'and Carol too')
    await shows(message(page, 'and Carol too'), 'Kept until resumed')
    expect(await thread(page).locator('[role=timer], .spinning').count()).toBe(0)
    expect(await page.getByRole('button', { name: /^(Send|Run) now$/ }).count()).toBe(0)
    await look(page, 'paused')

    await button(message(page, 'and Carol too'), 'Withdraw').click()
    await button(toolbar(page), 'Resume').click()
    await shows(card(page, 'email Bob'), 'Runs in')
    expect((await nextRun()).call.args).toEqual({ command: 'systemctl restart pool' })
    expect((await runtime.view('s')).paused).toBeNull()
  })

  it('a budget needs staff, and a participant learns only that it is paused', async () => {
    const config = { budgets: { session: { tokens: 100 } } }
    const { runtime, context, open, openAs, reply, nextStep } = await scene({ config })
    await recordNotifications(context)
    await runtime.create({ id: 's', title: 'Order 7' })
    const customer = await openAs(await runtime.createToken('s', { name: 'Ann' }))
    const staff = await open('/inbox')
    await button(staff, 'Preferences').click()
    await staff.getByRole('menu').getByText(/Notif/).click()
    await runtime.send('s', { text: 'Where is my order?', now: true }, ANN)
    const first = await nextStep()
    await button(toolbar(customer), 'Pause').click()
    await shows(banner(customer), 'You paused this session')
    await button(banner(customer), 'Resume').click()
    await hasStatus(customer, 'Working')
    first.call.write('It left on Monday.')
    first.call.usage({ inputTokens: 90, outputTokens: 20 })
    first.end()
    await runtime.settled('s')
    await runtime.send('s', { text: 'And the second parcel?', now: true }, ANN)

    await shows(banner(customer), 'This conversation is paused for now')
    expect(await customer.locator('body').innerText()).not.toMatch(/budget|Resume\b/)
    await look(customer, 'paused-participant')
    await shows(banner(staff), 'Resuming grants the session as much again.')
    await shows(staff.getByRole('navigation'), 'Paused: The session has used its budget')
    await expect.poll(() => staff.evaluate('raised')).toEqual(['Order 7 / Paused: The session has used its budget'])
    await look(staff, 'paused-inbox')
    await button(banner(staff), 'Resume').click()
    await button(banner(staff), 'Resumed').waitFor()
    expect((await reply('That one is late.')).text).toBe('And the second parcel?')
  })

  it('the inbox resumes what a restore has paused, after naming what may have run', async () => {
    const [path, copy] = ['live.db', 'copy.db'].map((name) => join(tempDir(), name))
    const { runtime, open, say, reply, close, serveAgain } = await scene({ store: sqliteStore(path) })
    for (const to of ['Bob', 'Carol']) {
      await say(`tell ${to}`, to)
      await reply((step) => step.propose('email', { to }))
      await expect.poll(() => runtime.view(to)).toMatchObject({ actions: [{ state: 'undo_window' }] })
    }
    await backUp(path, copy)
    await close()
    const restored = await serveAgain({ store: sqliteStore(copy) })
    const page = await open('/sessions/Bob')
    await shows(banner(page), 'May have taken effect: email Bob')
    await look(page, 'restored')
    await page.getByRole('link', { name: /Needs you/ }).click()
    await expect.poll(() => banner(page).count()).toBe(2)
    await look(page, 'restored-inbox')
    await button(page, 'Resume all…').click()
    await shows(dialog(page), 'May have taken effect: email Carol')
    await look(page, 'restored-dialog')
    await button(dialog(page), 'Resume all').click()
    await button(page, 'All resumed').waitFor()
    expect((await restored.runtime.list({ status: 'paused' })).sessions).toEqual([])
  })

  it('a card that was sent back says why, and a click meant for the earlier one approves nothing', async () => {
    let onDisk = 'size: 5'
    const written: string[] = []
    const write: Tool = {
      gate: 'approve',
      describe: () => 'write pool.yaml',
      preview: () => ({ kind: 'diff', text: `-${onDisk}\n+size: 20` }),
      run: () => void written.push(onDisk),
    }
    const { runtime, open, say, reply } = await scene({ agent: { tools: { write } } })
    await say('raise the pool')
    await reply((step) => step.propose('write', {}))
    const page = await open()
    const action = card(page, 'write pool.yaml')
    const { promise: isThrough, resolve: letThrough } = Promise.withResolvers<void>()
    await page.route('**/approve', (route) => isThrough.then(() => route.continue()))
    await button(action, 'Approve').click()
    onDisk = 'size: 8 # by hand'
    await runtime.approve('s', (await runtime.view('s')).actions[0].id)
    await shows(action, 'shown again, because it has changed since it was last shown')
    await shows(action, 'size: 8 # by hand')
    await look(page, 'sent-back')
    letThrough()
    await shows(action, 'nothing was approved')
    expect(written).toEqual([])

    for (const [mode, count] of [
      ['guided', 0],
      ['normal', 1],
      ['auto', 0],
    ] as const) {
      await runtime.update('s', { mode })
      await expect.poll(() => button(action, 'Allow for this session').count()).toBe(count)
    }
    await button(action, 'Approve').click()
    await expect.poll(() => written).toEqual([onDisk])
  })

  it.runIf(BROWSER === 'chromium').each([
    ['Stop', (page: Page) => button(toolbar(page), 'Stop').click()],
    ['a typed stop', (page: Page) => type(page, 'stop')],
  ])('%s passes a picture on a slow link, and holds it', async (_, stop) => {
    const { runtime, context, open, say, nextStep } = await scene()
    await say('look into it')
    const { call } = await nextStep()
    const page = await open()
    const network = await context.newCDPSession(page)
    const throttle = (uploadThroughput: number) =>
      network.send('Network.emulateNetworkConditions', {
        offline: false,
        latency: 0,
        downloadThroughput: -1,
        uploadThroughput,
      })
    await network.send('Network.enable')
    await throttle(10_000)
    await page.setInputFiles('input[type=file]', { name: 'shot.png', mimeType: 'image/png', buffer: randomBytes(2e6) })
    await button(page, 'Remove shot.png').waitFor()
    await type(page, 'this one', 'Control+Enter')
    await type(page, 'on the left', 'Control+Enter')
    await shows(message(page, 'on the left'), 'Sending…')
    await stop(page)
    await hasStatus(page, 'Stopped by you')
    expect(call.signal.aborted).toBe(true)
    expect((await runtime.view('s')).messages.map(({ text }) => text)).not.toContain('this one')

    await throttle(-1)
    for (const text of ['this one', 'on the left']) await shows(message(page, text), 'Held')
    expect(await runtime.view('s')).toMatchObject({ status: 'stopped', turns: [{ state: 'stopped' }] })
  })

  it('a stop that cannot be stored says that it holds', async () => {
    const store = memoryStore()
    let isFull = false
    const append: typeof store.append = (appends) =>
      isFull ? Promise.reject(new Error('disk full')) : store.append(appends)
    const { open, say, reply } = await scene({ store: { ...store, append } })
    await say('tell Bob')
    await reply((step) => step.propose('email', { to: 'Bob' }))
    const page = await open()
    await shows(card(page, 'email Bob'), 'Runs in')
    isFull = true
    await button(toolbar(page), 'Stop').click()
    await shows(page.getByRole('alert'), 'It holds all the same')
    await look(page, 'stop-unstored')
    isFull = false
    await hasStatus(page, 'Stopped by you')
  })

  it('a stop that may have been a request is sent on with one press, by a participant too', async () => {
    const { runtime, open, openAs, reply, nextStep } = await scene()
    await runtime.send('s', { text: 'why is it slow?', now: true }, ANN)
    await nextStep()
    const page = await openAs(await runtime.createToken('s', { name: 'Ann' }))
    await type(page, 'kill the process')
    await shows(message(page, 'kill the process'), 'Taken as a stop, and held')
    await look(page, 'guessed-stop')
    await look(await open(), 'guessed-stop-staff')
    await button(page, 'Send on').click()
    expect((await reply('Done.')).text).toContain('kill the process')
  })
})
