import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { processesWith } from '../sandbox/processes.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'
import { openChat } from '../terminal/tmux.ts'
import { guideConfig, makeShop, SECRET, startModel } from './acp-guide-story.ts'
import { opencodeEnv } from './opencode.ts'

const PATIENT = { timeout: 60_000, interval: 100 }

test.skipIf(!programs.opencode || !programs.tmux)(
  'the job of docs/supervising.md, with its config and the real opencode',
  { timeout: 600_000 },
  async () => {
    const [root, mark] = [tempDir(), randomUUID().slice(0, 13)]
    const [shop, dir] = [join(root, 'shop'), join(root, 'supervisor')]
    makeShop(shop)
    const { model, requests } = await startModel(shop, mark)
    onTestFinished(() => model.stop())
    mkdirSync(dir)
    writeFileSync(join(dir, 'turnwise.yaml'), guideConfig(model.url))
    const PATH = [dirname(programs.opencode ?? ''), process.env.PATH].join(delimiter)
    const options = { dir, env: { ...opencodeEnv(tempDir(), model.url), PATH, TURNWISE_TOKEN: undefined } }
    let server = await spawnServer(options)
    const token = readFileSync(join(dir, '.turnwise/token'), 'utf8').trim()
    const get = async (path: string) => (await server.request('GET', path, undefined, token)).body
    const chat = await openChat(['--url', server.url, '--session', 's'], { TURNWISE_TOKEN: token })
    const has = (name: string) => existsSync(join(shop, name))
    const flat = async () => (await chat.screen()).replace(/\s+/g, ' ')
    const sees = (text: string) => expect.poll(flat, PATIENT).toContain(text)
    const rests = () => chat.sees(/Waiting for you[^\n]*\s*$/)
    async function say(text: string) {
      await chat.enter(text)
      await chat.press('Enter')
    }
    async function codeOf(what: string) {
      await sees(`Approve? ${what}`)
      return [...(await flat()).matchAll(/\/approve (\d{4})/g)].at(-1)?.[1]
    }

    // Rules cover the fix, and each call is printed once.
    await say('The cart total is wrong. Fix it.')
    await sees('1 file changed: /changes 1')
    expect((await get('/sessions/s')).actions).toMatchObject([
      { tool: 'execute', gate: 'none', state: 'failed' },
      { tool: 'read', gate: 'none', state: 'done' },
      { tool: 'edit', gate: 'undo', state: 'done' },
      { tool: 'execute', gate: 'none', state: 'done' },
    ])
    expect((await flat()).match(/expected 500, got 250/g)).toHaveLength(1)
    expect(await chat.screen()).not.toMatch(/"diff"|\n{3} +The total/)

    await say('Try the demo.')
    await chat.enter(`/allow-like ${await codeOf('run node demo.js 3')}`)
    await sees('Change the pattern')
    await chat.press('Enter')
    await sees('Both totals are right.')
    await rests()

    await say('Check payments.')
    await sees('I may not read the keys')
    await rests()

    await say('Ship it.')
    await chat.enter(`/allow-sandbox ${await codeOf('run git config')}`)
    await sees('I will leave the push to you.')
    await sees('The sandbox refused a write')
    await sees('The sandbox refused access to .turnwise')
    await rests()

    await say('Tidy up.')
    await sees('2 files changed')
    await chat.enter('/changes')
    await sees("-import { total } from './cart.js'")
    await chat.enter('/back')
    await sees('/back #5 --restore Tidy up.')
    await chat.press('BSpace')
    await chat.enter(', but keep every file.')
    await sees('/go runs it now')
    await chat.enter('/go')
    await sees('I added a README.')
    await rests()
    expect([has('test.js'), has('README.md')]).toEqual([true, true])
    const recap = requests.at(-1)
    for (const needed of ['The cart total is wrong.', '1 test passed', 'I push myself.', 'rm demo.js', 'were put back'])
      expect(recap).toContain(needed)
    expect(recap).not.toContain('I removed the two files')

    await chat.enter('/undo-restore')
    await sees('Enter /undo-restore again')
    await chat.press('Enter')
    await sees('The restore was undone')
    await expect.poll(() => [has('test.js'), has('README.md')], PATIENT).toEqual([false, false])

    // A search is a read too, and what opencode asks about by itself still needs approval.
    await say('Look further.')
    await expect.poll(() => requests.at(-1), PATIENT).toMatch(/Look further[\s\S]*Those are live keys/)
    expect(requests.at(-1)).toContain('The last restore of the working folder was undone')
    await rests()
    await say('Read the settings.')
    await chat.enter(`/approve ${await codeOf('read')}`)
    await sees('I have read the settings.')
    await rests()
    expect(requests.join()).not.toMatch(new RegExp(`${SECRET}|${token}`))

    async function startWatcher() {
      await say('Start the watcher.')
      await chat.enter(`/approve ${await codeOf('run (setsid')}`)
      await expect.poll(() => processesWith(mark), PATIENT).not.toEqual([])
    }
    await startWatcher()
    await chat.enter('/busy queue First the docs.')
    await sees('#10 · queued')
    await chat.enter('/busy queue Then the changelog.')
    await sees('#11 · queued')
    await chat.enter('/move #11')
    await sees('#11 · queued Then the changelog. › #10 · queued First the docs.')
    await say('Use port 3000.')
    await sees('joined this turn')
    await chat.press('Escape')
    await sees('Interrupted, and may have taken effect')
    await expect.poll(() => processesWith(mark), PATIENT).toEqual([])

    await startWatcher()
    expect((await get('/info')).problems).toEqual([])
    await server.kill('SIGKILL')
    await expect.poll(() => processesWith(mark), PATIENT).toEqual([])
    server = await spawnServer(options)
    const [{ sessionId }] = (await get('/sessions/s')).forks
    expect((await get(`/sessions/${sessionId}`)).actions.at(-1).state).toBe('interrupted')
  },
)
