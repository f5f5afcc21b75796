import { virtualClock } from '../../src/testing/index.ts'
import { APP, CHAT_ACCOUNT, GoogleMock, signedToken, spaceNamed } from './google-mock.ts'
import { serve, startWorld } from './support.ts'

export const ANN = { name: 'users/1', displayName: 'Ann', email: 'ann@example.com', type: 'HUMAN' }
export const BOB = { name: 'users/2', displayName: 'Bob', email: 'bob@example.com', type: 'HUMAN' }
export const ENDPOINT = 'https://agent.example.com/v1/channels/google-chat'
export const ID_CLAIMS = {
  iss: 'https://accounts.google.com',
  aud: ENDPOINT,
  email: CHAT_ACCOUNT,
  email_verified: true,
}
export const PUBSUB = { webhook: undefined, pubsub: { subscription: 'projects/p/subscriptions/s' } }

const spaceOf = ({ name }) => spaceNamed(name.split('/').slice(0, 2).join('/'))

export const shown = (message) => message.text ?? JSON.stringify(message.cardsV2)

export const buttonsOf = ({ cardsV2 }) =>
  cardsV2[0].card.sections[0].widgets.flatMap(({ buttonList }) => buttonList?.buttons ?? [])

export const chatConfig = (google, rest) => ({
  credentials: google.credentials,
  rootUrl: google.url,
  space: 'spaces/ops',
  operators: [ANN.name],
  conversations: 'everyone',
  webhook: { url: ENDPOINT },
  ...rest,
})

/** Has somebody write in a space. Outside a direct conversation they mention the app, unless told not to. */
export function write(
  google,
  text,
  { space = 'spaces/team', thread, by = ANN, mention = !space.startsWith('spaces/dm'), quote, file } = {},
) {
  const annotations = mention ? [{ type: 'USER_MENTION', length: '@Agent'.length, userMention: { user: APP } }] : []
  const fields = { sender: by, thread, annotations, text: mention ? `@Agent ${text}` : text, argumentText: ` ${text}` }
  if (quote)
    fields.quotedMessageMetadata = {
      name: `${space}/messages/q`,
      quotedMessageSnapshot: { sender: 'Bob', text: quote },
    }
  if (file) {
    const resourceName = `${crypto.randomUUID()}+/=`
    google.files.set(resourceName, Buffer.from(file.content))
    const downloadUri = `${google.url}/for-people-only`
    fields.attachment = [
      { contentName: file.name, contentType: 'text/plain', downloadUri, attachmentDataRef: { resourceName } },
    ]
  }
  return google.add(thread ? spaceOf(thread).name : space, fields)
}

export function messageEvent(message, shape = 'app') {
  const payload = { message, space: spaceOf(message) }
  if (shape === 'app') return { type: 'MESSAGE', user: message.sender, ...payload }
  return { commonEventObject: { hostApp: 'CHAT' }, chat: { user: message.sender, messagePayload: payload } }
}

export function clickEvent(message, label, { by = ANN, typed = '', shape = 'app' } = {}) {
  const { parameters } = buttonsOf(message).find(({ text }) => text.startsWith(label)).onClick.action
  const common = {
    parameters: Object.fromEntries(parameters.map(({ key, value }) => [key, value])),
    formInputs: { reply: { stringInputs: { value: [typed] } } },
  }
  const payload = { message: structuredClone(message), space: spaceOf(message) }
  const eventTime = new Date().toISOString()
  if (shape === 'app') return { type: 'CARD_CLICKED', eventTime, user: by, common, ...payload }
  return { commonEventObject: common, chat: { eventTime, user: by, buttonClickedPayload: payload } }
}

export const webhookRequest = (event, token = signedToken(ID_CLAIMS), url = ENDPOINT) =>
  new Request(url, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(event) })

/** A world with Chat. Its webhook is called in process, through the real server's routes. */
export async function startChat({ chat, config, clock = virtualClock(), ...options } = {}) {
  const google = await GoogleMock.start(clock.now)
  const world = await startWorld({ clock, config: { googleChat: chatConfig(google, chat), ...config }, ...options })
  const deliver = (event, token) => serve(world, webhookRequest(event, token))
  return Object.assign(world, {
    google,
    deliver,
    async say(text, where) {
      const message = write(google, text, where)
      await deliver(messageEvent(message))
      return message
    },
    posted: (text) => world.until(() => google.posts.findLast((post) => shown(post).includes(text))),
    texts: () => google.posts.map(shown),
    sessions: async () => (await world.runtime.list()).sessions.map(({ id }) => id),
  })
}
