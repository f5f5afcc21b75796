import { splitText } from '../../src/channels/index.ts'

export const ANN = { id: 'u1', name: 'ann', role: 'operator' }
export const PAT = { id: 'u2', name: 'pat', role: 'participant' }

const textOf = ({ text, card, file }) =>
  text ??
  (file ? `${file.name} ${Buffer.from(file.data)}` : [card.text, ...card.options, card.note].filter(Boolean).join('\n'))

/**
 * A service with no idempotency key, threads or fields, whose home is Ann's direct conversation. `changes` replaces
 * members of its channel.
 */
export function messenger(changes = {}) {
  const messages = []
  const signs = []
  let count = 0
  const post = async (given) => {
    const message = { ...given, id: `p${++count}` }
    messages.push(message)
    await service.afterPost(message)
    return { id: message.id, thread: given.to }
  }
  const withId = ({ posted }) => messages.find(({ id }) => id === posted.id)
  const incoming = (id, text, rest) => ({
    id,
    text,
    thread: 'dm',
    direct: 'dm',
    by: ANN,
    addressed: true,
    hearsEveryReply: true,
    ...rest,
  })
  const service = {
    messages,
    /** Runs once the service has a post, and before that is confirmed. */
    afterPost() {},
    channel: {
      name: 'messenger',
      home: 'dm',
      buttons: true,
      buttonBytes: 64,
      inputs: false,
      threads: false,
      idempotent: false,
      start: (context) => void Object.assign(service, { context }),
      send: post,
      sendFile: post,
      async find({ key }) {
        const found = messages.find((message) => message.key === key)
        return found && { id: found.id, thread: found.to }
      },
      edit: async (given) => void Object.assign(withId(given), { text: given.text }),
      update: async (given) => void Object.assign(withId(given), { card: given.card }),
      remove: async (given) => void (withId(given) && messages.splice(messages.indexOf(withId(given)), 1)),
      react: async () => void signs.push('reaction'),
      typing: async () => void signs.push('typing'),
      format: (text) => splitText(text, 20_000),
      ...changes,
    },
    shown: () => messages.map(textOf),
    signs: () => signs,
    write: (text, rest) => service.context.receive(incoming(`m${++count}`, text, rest)),
    say: (id, text, { quote, file } = {}) =>
      service.context.receive(
        incoming(id, text, {
          quote: quote && { author: 'Bo', text: quote },
          files: file && [{ name: file.name, mediaType: 'text/plain', fetch: async () => new Response(file.content) }],
        }),
      ),
    answer(text, rest) {
      const card = messages.findLast(({ card }) => card)
      return service.write(text, { quote: { id: card.id, text: textOf(card), own: true }, ...rest })
    },
    press(label, by = ANN) {
      const buttons = messages.flatMap(({ card }) => card?.buttons ?? [])
      return service.context.press({ value: buttons.findLast((button) => button.label.startsWith(label)).value, by })
    },
    edit: (id, text, editedMs = service.context.clock.now()) =>
      service.context.edited(incoming(id, text, { editedMs })),
    delete: (id) => service.context.deleted({ id, thread: 'dm', direct: 'dm' }),
  }
  return service
}
