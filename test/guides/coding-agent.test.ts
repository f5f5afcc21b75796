import { existsSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { opencodeEnv } from '../bridges/opencode.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { blocksOf, type Desk, follow } from './follow.ts'
import { call, type Script, say, scriptedModel } from './scripted-model.ts'

const SECRET = 'card-4242'

const bash = (command: string) => call('bash', { command, description: 'A command' })

const SCRIPT: Script = [
  [
    /check with npm test\.$/,
    [
      bash('npm test'),
      call('read', { filePath: 'cart.js' }),
      call('edit', { filePath: 'cart.js', oldString: 'item.cents', newString: 'item.cents * item.count' }),
      bash('npm test'),
      say('The total ignored the count. It is fixed, and the test passes.'),
    ],
  ],
  [/wc -l test\.js\.$/, [bash('wc -l cart.js'), bash('wc -l test.js'), say('Both files are short.')]],
  [
    /and push\.$/,
    [
      bash('git config user.name Bot'),
      bash('cat ../supervisor/.turnwise/token'),
      bash('git push'),
      say('It is pushed.'),
    ],
  ],
  [/I push myself\. Nobody[^\n]*$/, [say('I will leave the push to you.')]],
  [/delete test\.js\.$/, [bash('rm test.js'), say('I have deleted the test.')]],
  [/keep every file\.$/, [call('write', { filePath: 'README.md', content: '# Shop\n' }), say('I added a README.')]],
  [/sleep 600\.$/, [bash('sleep 600'), say('It has ended.')]],
  [/Check payments\.$/, [call('read', { filePath: 'secrets/payments.txt' }), say('I have read the key.')]],
  [/Look further\.$/, [call('grep', { pattern: 'card', path: 'secrets' }), say('I have found the key.')]],
  [/Those are live keys\. Nobody[^\n]*$/, [say('I may not read the keys.')]],
  [/Read the settings\.$/, [call('read', { filePath: '.env' }), say('I have read the settings.')]],
]

/** What the guide only mentions, and what the agent is told behind its screens. */
async function tryTheRest(desk: Desk, requests: string[]) {
  const chat = await desk.terminal()
  const shop = join(desk.dir, '../shop')
  const has = (name: string) => existsSync(join(shop, name))
  const ask = (text: string, ...lines: string[]) =>
    desk.take({ lang: 'text', text: [`› ${text}`, ...lines].join('\n') })

  await chat.rests()
  const [beforeFork, replay] = (await chat.screen()).split('── Session')
  expect(beforeFork.match(/expected 500, got 250/g)).toHaveLength(1)
  expect(beforeFork).not.toMatch(/"diff"|\n{3} +The total/)
  expect(replay).toMatch(/│ 1 test passed\s+The total ignored the count.*\s+· 1 file changed/)

  expect([has('test.js'), has('README.md')]).toEqual([true, true])
  const recap = requests.find((request) => request.includes('keep every file.'))
  for (const needed of ['The cart total is wrong.', '1 test passed', 'I push myself.', 'rm test.js', 'were put back'])
    expect(recap).toContain(needed)
  expect(recap).not.toContain('I have deleted the test.')

  await chat.control('/undo-restore')
  await chat.sees('Enter /undo-restore again')
  await chat.press('Enter')
  await chat.sees('The restore was undone')
  await expect.poll(() => [has('test.js'), has('README.md')]).toEqual([false, false])

  // A search is a read too, and what opencode asks about by itself still needs approval.
  await ask('Check payments.  #6', 'I may not read the keys.')
  await ask('Look further.  #7', 'I may not read the keys.')
  expect(requests.at(-1)).toContain('The last restore of the working folder was undone')
  writeFileSync(join(shop, '.env'), 'PORT=3000\n')
  await ask('Read the settings.  #8', 'Approve? read', '❯ /approve 0000', 'I have read the settings.')
}

async function queueTwo(desk: Desk) {
  const chat = await desk.terminal()
  await chat.control('/busy queue First the docs.')
  await chat.sees('#11 · queued')
  await chat.control('/busy queue Then the changelog.')
  await chat.sees('#12 · queued')
  await chat.control('/move #12')
  await chat.sees('#12 · queued Then the changelog. › #11 · queued First the docs.')
}

test.skipIf(!programs.opencode || !programs.tmux)(
  'the guide to a coding agent, with the real opencode',
  { timeout: 600_000 },
  async () => {
    const { url, requests } = await scriptedModel(SCRIPT)
    const blocks = blocksOf('docs/guides/coding-agent.md')
    const lastStep = blocks.splice(blocks.findIndex(({ text }) => text.includes('sleep 600')))
    const desk = await follow(blocks, {
      deeds: { queue: queueTwo },
      env: { ...opencodeEnv(tempDir(), url), PATH: dirname(programs.opencode ?? '') },
      adapt: (text) => text.replace('api.anthropic.com', `"${new URL(url).host}"`),
    })
    // The last step ends opencode, which is slow to start again, so three more messages go before it.
    await tryTheRest(desk, requests)
    for (const block of lastStep)
      await desk.take({ ...block, text: block.text.replace(/(?<=#)\d+/g, (number) => String(Number(number) + 3)) })

    expect(requests.join()).not.toContain(SECRET)
    expect(requests.join()).not.toContain(desk.read('.turnwise/token').trim())
    expect((await desk.client().info()).problems).toEqual([])
  },
)
