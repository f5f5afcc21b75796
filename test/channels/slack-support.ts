import { virtualClock } from '../../src/testing/index.ts'
import { deskAgent } from './desk.ts'
import { ANN, APP_TOKEN, BOB, BOT_TOKEN, SIGNING_SECRET, SlackMock, shown } from './slack-mock.ts'
import { serve, startWorld } from './support.ts'

export const WEBHOOK = { appToken: undefined, signingSecret: SIGNING_SECRET }

export const slackConfig = (slack, rest) => ({
  botToken: BOT_TOKEN,
  appToken: APP_TOKEN,
  rootUrl: slack.url,
  channel: 'GSTAFF',
  operators: [ANN],
  participants: [BOB],
  ...rest,
})

/** The desk's agent in Slack. A webhook is called in process, through the real server's routes. */
export async function startSlack({ keys, config, ...options } = {}) {
  const clock = virtualClock()
  const slack = await SlackMock.start(clock.now)
  const { agent, did } = deskAgent(clock)
  const world = await startWorld({
    agent,
    clock,
    config: {
      slack: slackConfig(slack, keys),
      batch: { window: '1s' },
      questions: { activeHours: 'always', approvalsAfter: '0s', channels: ['slack'] },
      ...config,
    },
    ...options,
  })
  const request = (given) => serve(world, given)
  if (keys?.signingSecret) slack.webhook = request
  else await world.until(() => slack.sockets.length, 0)
  return Object.assign(world, {
    slack,
    did,
    request,
    /** Ann writes in her direct conversation, unless the fields say otherwise. */
    async say(text, { channel = 'DANN', ...fields } = {}) {
      const message = slack.add(channel, { text, ...fields })
      await slack.announce(message)
      return message
    },
    posted: (text) => world.until(() => slack.posts.findLast((post) => shown(post).includes(text))),
    texts: () => slack.posts.map(shown),
    sessions: async () => (await world.runtime.list()).sessions.map(({ id }) => id),
    problems: () => JSON.stringify(world.runtime.problems()),
  })
}
