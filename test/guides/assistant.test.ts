import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { BOT_TOKEN, TelegramMock } from '../channels/telegram-mock.ts'
import { programs } from '../support/programs.ts'
import { blocksOf, follow, TARBALL } from './follow.ts'
import { call, say, scriptedModel } from './scripted-model.ts'
import { firstMissing } from './terminal.ts'

/** The guide's second reminder is due after 10 s, and counts as late a second after that. */
const UNTIL_LATE_MS = 11_000

/** Writes the lines that start with "You", and waits for those that start with "Bot". */
async function chat(telegram: TelegramMock, lines: string[]) {
  let latest = 0
  let expected: string[] = []
  const replies = () => telegram.posts.flatMap(({ message_id, text }) => (message_id > latest ? text : [])).join('\n')
  for (const line of lines) {
    const text = line.slice('You  '.length)
    if (line.startsWith('You')) [latest, expected] = [telegram.write(text).message_id, []]
    else {
      expected.push(text)
      const lack = () => firstMissing(replies(), expected) && `"${text}" is not in: ${replies()}`
      await expect.poll(lack, { timeout: 90_000 }).toBeUndefined()
    }
  }
}

test.skipIf(!programs.tmux)('the guide to an assistant', { timeout: 600_000 }, async () => {
  const telegram = await TelegramMock.start()
  const model = await scriptedModel([
    [/no, oat milk/, [call('add_to_list', { item: 'oat milk' }), say('Oat milk is on the list.')]],
    [/Put milk on the list/, [call('add_to_list', { item: 'milk' })]],
    [
      /Mondays at nine/,
      [
        call('set_reminder', { note: 'Water the plants', cron: '0 9 * * MON' }),
        call('remember_fact', { text: 'They are vegetarian.' }),
        say('I will remind you every Monday at nine, and I have noted that.'),
      ],
    ],
  ])
  const window = TARBALL ? '' : 'batch: { window: 100ms }\n'

  const desk = await follow(blocksOf('docs/guides/assistant.md'), {
    env: { ANTHROPIC_BASE_URL: `${model.url}/v1` },
    adapt: (text) =>
      text.replace('YOUR_TOKEN', BOT_TOKEN).replace('telegram:\n', `${window}$&  rootUrl: ${telegram.url}\n`),
    deeds: {
      wait: () => sleep(UNTIL_LATE_MS),
      start: () => telegram.write('/start'),
    },
    apps: { telegram: (lines) => chat(telegram, lines) },
  })

  expect(desk.read('shopping.txt')).toBe('oat milk\n')
  expect(model.requests.at(-1)).toContain('no, oat milk')
})
