import { describe, test } from 'vitest'
import { slackChannel } from '../../src/channels/slack/index.ts'
import { describeChannel } from '../../src/testing/index.ts'
import { APP, buttonsOf, SlackMock, shown } from './slack-mock.ts'
import { slackConfig, WEBHOOK } from './slack-support.ts'

async function open(keys, channelId) {
  let clock = Date
  const slack = await SlackMock.start(() => clock.now())
  const opened = await slackChannel(slackConfig(slack, keys))
  const start = (context) => {
    clock = context.clock
    return opened.start(context)
  }
  if (keys) slack.webhook = opened.webhook
  const said = new Map()
  const written = (text) => (channelId === 'DANN' ? text : `<@${APP}> ${text}`)
  return {
    channel: { ...opened, start },
    shown: () => slack.posts.map(shown),
    signs: () => slack.signs.map((sign) => (sign === 'eyes' ? 'reaction' : 'typing')),
    answer: (text) => slack.announce(slack.add('GSTAFF', { text, thread_ts: slack.posts.at(-1).ts })),
    press(label) {
      const has = (post) => buttonsOf(post).some(({ text }) => text.text.startsWith(label))
      return slack.press(slack.posts.findLast(has), label)
    },
    say(id, text, { quote, file } = {}) {
      const fields = {
        text: written(text),
        thread_ts: channelId === 'DANN' ? undefined : said.get('m1')?.ts,
        attachments: quote && [{ is_share: true, author_name: 'Bob', text: quote }],
        ...(file && { subtype: 'file_share', files: [slack.file(file.name, file.content)] }),
      }
      if (!said.has(id)) said.set(id, slack.add(channelId, fields))
      return slack.announce(said.get(id))
    },
    edit: (id, text) => slack.edit(said.get(id), written(text)),
    delete: (id) => slack.delete(said.get(id)),
  }
}

const hears = ['edits', 'deletions', 'quotes', 'files']

describe('Slack in Socket Mode, in a direct conversation', () => {
  describeChannel(test, () => open(undefined, 'DANN'), { hears })
})

describe('Slack by webhook, in a thread', () => {
  describeChannel(test, () => open(WEBHOOK, 'CTEAM'), { hears })
})
