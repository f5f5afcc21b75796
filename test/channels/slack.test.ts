import { once } from 'node:events'
import { createServer } from 'node:http'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { checkChannels } from '../../src/channels/doctor.ts'
import { manifestOf } from '../../src/channels/slack/manifest.ts'
import { parseConfig } from '../../src/config/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import {
  APP,
  APP_TOKEN,
  BOB,
  BOT_TOKEN,
  buttonsOf,
  EVE,
  OTHER_APP,
  SlackMock,
  shown,
  signedRequest,
} from './slack-mock.ts'
import { slackConfig, startSlack, WEBHOOK } from './slack-support.ts'
import { startWorld } from './support.ts'

const IN_TEAM = { channel: 'CTEAM' }

describe('conversations', () => {
  test('a mention opens a thread, in which people need none, and bots and bystanders start nothing', async () => {
    const { slack, say, posted, did, drained, sessions } = await startSlack()
    const parent = await say('The kiln shows E17', { ...IN_TEAM, user: BOB })
    const inThread = { ...IN_TEAM, thread_ts: parent.ts }
    await say(`<@${APP}> hello`, { ...IN_TEAM, user: OTHER_APP, bot_id: 'B2' })
    await say(`<@${APP}> has joined`, { ...IN_TEAM, subtype: 'channel_join' })
    expect(await sessions()).toEqual([])
    await say(`<@${APP}> what does <@${BOB}> mean?`, inThread)
    expect(await posted('Heard')).toMatchObject(inThread)
    await say(`<@${OTHER_APP}> deploy`, inThread)
    await say('thanks', { ...inThread, user: BOB })
    await posted('Heard: thanks')
    await drained()
    expect(did.inputs).toEqual(['what does @Bob mean?\n\nIn reply to Bob:\n> The kiln shows E17', 'thanks'])
    expect(did.people).toMatchObject([
      { id: 'slack:UANN', role: 'operator', timeZone: 'Asia/Tokyo' },
      { role: 'participant', name: 'Bob (UBOB)', timeZone: 'Europe/Madrid' },
    ])
    expect(slack.posts).toHaveLength(2)
  })

  test('the mention that brings the app into a thread keeps its quote when it is edited', async () => {
    const { slack, say, posted, did } = await startSlack()
    const { ts: thread_ts } = await say('The kiln shows E17', { ...IN_TEAM, user: BOB })
    await slack.edit(await say(`<@${APP}> whyy?`, { ...IN_TEAM, thread_ts }), `<@${APP}> why?`)
    await posted('Heard')
    expect(did.inputs).toEqual(['why?\n\nIn reply to Bob:\n> The kiln shows E17'])
  })

  test('a stranger gets nothing, and the operator is told their id', async () => {
    const { slack, say, pass, problems, sessions, store } = await startSlack()
    await say('hello', { channel: 'DEVE', user: EVE, files: [slack.file('a.txt', 'a')] })
    expect(await slack.command('', 'DEVE', EVE)).toEqual({})
    await pass(10_000)
    expect([slack.posts, slack.signs, await sessions(), await store.records('channel:slack:heard')]).toEqual([
      [],
      [],
      [],
      [],
    ])
    expect(problems()).toContain(EVE)
  })

  test.each([
    ['Socket Mode', undefined],
    ['a webhook', WEBHOOK],
  ])('commands are typed as a slash command or after a mention, with %s', async (_, keys) => {
    const { slack, say, posted, sessions, did } = await startSlack({ keys })
    await say('one')
    await posted('Heard: one')
    await slack.command('new', 'DANN')
    expect(await sessions()).toHaveLength(2)
    for (const elsewhere of ['CTEAM', 'DTWOPEOPLE'])
      expect(await slack.command('pause', elsewhere)).toMatchObject({ text: expect.stringContaining('In a thread') })
    const { ts: thread_ts } = await say(`<@${APP}> two`, IN_TEAM)
    await posted('Heard: two')
    await say(`<@${APP}> /pause`, { ...IN_TEAM, thread_ts })
    expect(await posted('paused this session')).toMatchObject({ thread_ts })
    expect(did.inputs).toEqual(['one', 'two'])
  })

  test('reminders, memory and the time zone are looked after by commands, which are named as Slack takes them', async () => {
    const step = (step) => {
      step.wake({ at: '2030-02-01T09:00:00Z', note: 'pills /daily', reminder: true })
      step.memory.save('They throw pots.')
      step.write('Noted.')
    }
    const { slack, say, posted } = await startSlack({ agent: { name: 'a', step }, config: { memory: true } })
    const answer = async (command, words) => {
      await slack.command(command, 'DANN')
      return shown(await posted(words))
    }
    await say('hello')
    await posted('Noted.')
    expect(await answer('timezone', 'Asia/Tokyo')).toContain('/helper timezone Europe/Madrid')
    await answer('timezone Europe/Madrid', 'now Europe/Madrid')
    expect(await answer('new', 'new conversation')).toContain('what /helper memory shows')
    const reminders = await answer('reminders', 'pills')
    expect(reminders).toMatch(/10:00 · pills \/daily.*type \/helper reminders cancel/s)
    await answer(`reminders cancel ${reminders.slice(0, 4)}`, 'Cancelled: pills')
    const memory = await answer('memory', 'throw pots')
    await answer(`memory forget ${memory.slice(0, 4)}`, 'erased')
    await answer('memory', 'Nothing is remembered')
    await say(`<@${APP}> /timezone`, IN_TEAM)
    expect(shown(await posted('zone is Europe/Madrid'))).toContain('@helper /timezone Europe/Madrid')
  })

  test('a stop is one in the thread of a picture too, and does not wait for a file', async () => {
    const { slack, say, posted, until, view, sessions, did, clock } = await startSlack()
    const { ts: thread_ts } = await say('slowly', { files: [slack.file('a.png', 'a', 'image/png')] })
    await posted('First half')
    const [late, arrival] = [slack.file('b.txt', 'b'), Promise.withResolvers()]
    slack.files.get(late.id).arrival = arrival.promise
    const said = [say('look', { files: [late] })]
    await clock.advance('1s')
    said.push(say('stop', { thread_ts }))
    const [id] = await sessions()
    await until(async () => (await view(id)).status === 'stopped')
    arrival.resolve()
    await Promise.all(said)
    expect((await view(id)).messages.map(({ state }) => state).slice(1)).toEqual(['control', 'held'])
    expect(did.inputs).toEqual(['slowly'])
  })

  test("nobody's text pings, in a reply, an edit, a card or a relayed message", async () => {
    const { slack, say, posted, runtime, sessions, drained } = await startSlack()
    const typed = '&lt;!channel&gt; &lt;!here|here&gt; &lt;@UBOB&gt; &lt;!subteam^S1&gt; @everyone'
    await say(typed)
    await posted('@everyone')
    await say(`ask ${typed}`)
    await slack.press(await posted('Which'), 'A)', { typed: '<!channel>' })
    await runtime.send((await sessions())[0], { text: '<!everyone> look' })
    await posted('look')
    await drained()
    expect(slack.calls.some(({ method }) => method === 'chat.update')).toBe(true)
    expect(JSON.stringify(slack.posts)).not.toMatch(/<[!@]/)
  })

  test('the sign of work comes down, even after a restart', async () => {
    const { say, until, restart, posted } = await startSlack()
    const message = await say('slowly')
    await until(() => message.reactions?.length === 2)
    await restart()
    await posted('First half')
    await until(() => message.reactions.length === 1)
    expect(message.reactions).toEqual(['eyes'])
  })
})

describe('cards', () => {
  test("a participant's press approves nothing, and an operator's does and is shown", async () => {
    const { slack, say, posted, did, until } = await startSlack()
    await say(`<@${APP}> refund a*b*_c_`, IN_TEAM)
    const card = await until(() => slack.posts.find(({ channel }) => channel === 'GSTAFF'))
    expect(shown(card)).toContain('a*b*_c_')
    await slack.press(card, 'Approve', { user: BOB })
    await until(() => slack.posts.some(({ thread_ts }) => thread_ts === card.ts))
    expect(did.effects).toEqual([])
    await slack.press(card, 'Approve')
    await until(() => did.effects.length > 0 && buttonsOf(card).length === 0)
    await posted('Ann (UANN)')
  })

  test('a reply in the thread of a card in a direct conversation answers it', async () => {
    const { say, posted, did, until } = await startSlack()
    await say('ask glaze')
    await say('2, a dark one', { thread_ts: (await posted('Which glaze?')).ts })
    expect(await until(() => did.answers[0])).toMatchObject({ label: 'Blue', text: 'a dark one' })
  })

  test('an undo window waits while Socket Mode is down, and hears a stop that was missed', async () => {
    const { slack, say, posted, did, pass, until, view, sessions } = await startSlack()
    await say('email Bo')
    slack.before = (method) => (method === 'apps.connections.open' ? { ok: false, error: 'internal_error' } : undefined)
    slack.drop()
    await posted('Bo')
    await pass(120_000)
    slack.add('DANN', { text: 'stop' })
    slack.before = () => {}
    await until(async () => (await view((await sessions())[0])).actions[0].endedAt, 1000)
    expect(did.effects).toEqual([])
  })
})

describe('what was missed', () => {
  test('is read before an overdue batch starts, with edits, new conversations and old threads', async () => {
    const { slack, say, restart, clock, posted, did, drained } = await startSlack({
      config: { batch: { window: '20s' } },
    })
    const old = await say('an old remark', IN_TEAM)
    await clock.advance('30m')
    const first = await say('one')
    await restart(async () => {
      Object.assign(first, { text: 'uno', edited: { ts: (clock.now() / 1000 + 1).toFixed(6) } })
      slack.add('DANN', { text: 'two' })
      slack.add('DBOB', { text: 'three', user: BOB })
      slack.add('CTEAM', { text: `<@${APP}> four`, thread_ts: old.ts })
      for (let index = 0; index < 25; index++) slack.add('CTEAM', { text: 'chatter' })
      await clock.advance('3h')
    })
    for (const word of ['two', 'three', 'four']) await posted(word)
    await drained()
    expect(did.inputs.toSorted()).toEqual([expect.stringMatching(/^four\n/), 'three', 'uno\ntwo'])
  })

  test('repeats nothing that was heard, and takes nothing from before the app was mentioned', async () => {
    const { slack, say, restart, posted, did, drained, pass, until, texts } = await startSlack()
    const { ts: thread_ts } = await say('between us', IN_TEAM)
    await say('also between us', { ...IN_TEAM, thread_ts })
    await say(`<@${APP}> hello`, { ...IN_TEAM, thread_ts })
    await posted('Heard: hello')
    await say(`<@${APP}> /new`, { ...IN_TEAM, thread_ts })
    await drained()
    const before = texts()
    await restart(() => slack.calls.splice(0))
    await until(() => slack.calls.some(({ args }) => args.channel === 'CTEAM' && !args.ts))
    await pass(20_000)
    await drained()
    expect([texts(), before.length, did.inputs.length]).toEqual([before, 2, 1])
  })

  test('includes what was said while the very first server had not connected yet', async () => {
    const clock = virtualClock()
    const slack = await SlackMock.start(clock.now)
    slack.before = (method) => (method === 'apps.connections.open' ? new Promise(() => {}) : undefined)
    slack.add('DANN', { text: 'too early' })
    await clock.advance('1s')
    const { restart, until, did } = await startWorld({ clock, config: { slack: slackConfig(slack) } })
    slack.add('DANN', { text: 'one' })
    await clock.advance('1s')
    await restart(() => {
      slack.before = () => {}
      slack.add('DANN', { text: 'two' })
    })
    await until(() => did.inputs.length)
    expect(did.inputs).toEqual(['one\ntwo'])
  })

  test.each([
    ['Socket Mode', undefined],
    ['a webhook', WEBHOOK],
  ])('a mention is not overtaken by one in its thread, which would quote it, with %s', async (_, keys) => {
    const { slack, say, posted, did, drained } = await startSlack({ keys })
    await say('hello')
    await posted('Heard: hello')
    const first = slack.add('CTEAM', { text: `<@${APP}> one` })
    await say(`<@${APP}> two`, { ...IN_TEAM, thread_ts: first.ts })
    await slack.announce(first)
    await posted('two')
    await drained()
    expect(did.inputs).toEqual(['hello', 'one\ntwo'])
  })

  test('a refresh overlaps two connections, and a lost one is made again and caught up on', async () => {
    const { slack, say, posted, until, problems } = await startSlack()
    slack.refresh()
    await until(() => slack.sockets.length === 2, 0)
    await say('one')
    await posted('Heard: one')
    slack.drop()
    slack.add('DANN', { text: 'two' })
    await posted('Heard: two')
    expect(problems()).toBe('[]')
  })

  test('is read within the hour if a webhook was out of reach', async () => {
    const { slack, say, posted, pass, until, texts } = await startSlack({ keys: WEBHOOK })
    await say('one')
    await posted('Heard: one')
    await pass(120_000)
    slack.add('DANN', { text: 'two' })
    await pass(3_600_000)
    await until(() => texts().length > 1)
    expect(texts()).toEqual(['Heard: one', 'Heard: two'])
  })

  test('an event is not acknowledged while the store fails, and is read later', async () => {
    const { slack, store, posted } = await startSlack({ keys: WEBHOOK })
    const { putRecords } = store
    store.putRecords = () => Promise.reject(new Error('Disk full.'))
    expect(await slack.announce(slack.add('DANN', { text: 'one' }))).toBe(false)
    store.putRecords = putRecords
    await posted('Heard: one')
  })
})

describe('sending', () => {
  test('a post whose answer was cut off is found, and a wait that Slack names is kept', async () => {
    const { slack, say, drained, posted, texts } = await startSlack()
    const once = (answer) => {
      const answers = [answer]
      return (method) => (method === 'chat.postMessage' ? answers.pop() : undefined)
    }
    slack.after = once('hang up')
    await say('one')
    await posted('Heard: one')
    await drained()
    slack.before = once({ ok: false, error: 'ratelimited', retryAfter: 20 })
    await say('two')
    await posted('Heard: two')
    expect([texts(), slack.limited]).toEqual([['Heard: one', 'Heard: two'], []])
  })
})

describe('secrets', () => {
  test("a file's address or redirect takes the token to no other host", async () => {
    const asked = []
    const other = createServer((request, response) => asked.push(request.url) && response.end('x'))
    await once(other.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => other.close())
    const address = `http://127.0.0.1:${other.address().port}/files-pri/x`
    const { slack, say, posted, did } = await startSlack()
    const [moved, voice] = [slack.file('moved.txt', 'a'), slack.file('clip.m4a', 'sound', 'audio/mp4')]
    slack.files.get(moved.id).movedTo = address
    const files = [
      { ...slack.file('elsewhere.txt', 'a'), url_private: address },
      { id: 'F99', name: 'plan', is_external: true, url_private: address },
      moved,
      { id: voice.id, file_access: 'check_file_info' },
    ]
    await say('see', { subtype: 'file_share', files })
    await posted('Heard: see')
    expect(asked).toEqual([])
    expect(did.inputs[0]).toMatch(/^see\nplan http.*elsewhere\.txt.*moved\.txt[^[]*$/s)
  })

  test('an answer that repeats the token reaches neither a problem nor the log', async () => {
    const { slack, say, until, problems, logged } = await startSlack()
    slack.before = (method) => (method === 'chat.postMessage' ? { ok: false, error: `Bad ${BOT_TOKEN}` } : undefined)
    await say('one')
    await until(() => problems().includes('chat.postMessage'))
    expect(problems() + logged).not.toMatch(/only-for-tests/)
  })

  test('a webhook takes only what was signed just now', async () => {
    const { request, clock } = await startSlack({ keys: WEBHOOK })
    const ask = (atMs, secret) =>
      request(
        signedRequest(
          'https://a.example/v1/channels/slack',
          { type: 'url_verification', challenge: 'c' },
          atMs,
          secret,
        ),
      )
    expect(await (await ask(clock.now())).json()).toEqual({ challenge: 'c' })
    expect([(await ask(clock.now(), 'another')).status, (await ask(clock.now() - 302_000)).status]).toEqual([401, 401])
  })
})

describe('setting up', () => {
  test('the doctor names the missing scope, the wrong token, the channel and the member', async () => {
    const slack = await SlackMock.start(Date.now)
    const faults = async (keys) =>
      (await checkChannels(parseConfig({ slack: slackConfig(slack, keys) })))
        .flatMap(({ ok, detail }) => (ok ? [] : detail))
        .join('\n')
    const variable = (name) => `\${${name}}`
    vi.stubEnv('OUR_BOT_TOKEN', BOT_TOKEN)
    onTestFinished(() => vi.unstubAllEnvs())
    expect(await faults({ botToken: variable('OUR_BOT_TOKEN') })).toBe('')
    expect(await faults({ appToken: variable('OUR_BOT_TOKEN') })).toMatch(/OUR_BOT_TOKEN, expected an app-level token/)
    expect(await faults({ botToken: variable('NO_SUCH_TOKEN') })).toContain('NO_SUCH_TOKEN is not set')
    expect(await faults({ botToken: 'xoxb-old' })).toContain('slack.botToken (invalid_auth)')
    expect(await faults({ appToken: 'xapp-old' })).toMatch(/^Slack refuses slack.appToken[^\n]*$/)
    expect(await faults({ channel: 'COTHER' })).toContain('/invite')
    expect(await faults({ operators: ['UNOBODY'] })).toContain('Slack has no UNOBODY')
    await expect(faults({ botToken: APP_TOKEN })).rejects.toThrow(/slack.botToken: expected the Bot User OAuth Token/)
    slack.scopes.delete('files:read')
    expect(await faults()).toContain('lacks the scope files:read.')
    expect([slack.posts, slack.sockets]).toEqual([[], []])
  })

  test('the manifest for a webhook names it for events, presses and the command', () => {
    const manifest = manifestOf({ name: 'Shop Help', command: 'shop', url: 'https://a.example/support/' })
    expect(JSON.stringify(manifest).split('"https://a.example/support/v1/channels/slack"')).toHaveLength(4)
    expect(manifest).toMatchObject({ settings: { socket_mode_enabled: false } })
    expect(() => manifestOf({ name: 'A', command: '/a', url: 'http://a.example' })).toThrow('--url')
  })
})
