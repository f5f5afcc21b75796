import { isUndelivered, type MessageView, type SessionView } from '../../../client/index.ts'
import { queueOf } from '../../../client/queue.ts'
import { refuse } from '../../../core/errors.ts'
import { may } from '../../../core/people/rights.ts'
import { STRATEGIES } from '../../../core/vocabulary.ts'
import type { Conversation } from '../conversation.ts'
import { heldFor, readerOf } from '../reader.ts'
import { type Controls, firstWord } from './control.ts'
import { requireNoQuestionForOperators } from './plain-line.ts'

const undelivered = (view: SessionView | null): MessageView[] =>
  view?.messages.filter((message) => isUndelivered(message) || message.state === 'held') ?? []

const numbers = (view: SessionView | null): string[] => undelivered(view).map(({ number }) => `#${number}`)

/** The message with this number, or one's own latest that is still undelivered. */
async function findMessage(conversation: Conversation, number: string): Promise<MessageView> {
  if (!/^(#?\d+)?$/.test(number)) refuse('invalid_input', `Expected a message's number, such as #3, not "${number}".`)
  const wanted = number && Number(number.replace('#', ''))
  const view = await conversation.current()
  const { name } = readerOf(view, conversation.info.person)
  const found = undelivered(view).findLast((message) =>
    wanted === '' ? message.author === name : message.number === wanted,
  )
  return (
    found ??
    refuse('wrong_state', wanted ? `#${wanted} is not waiting to be delivered.` : 'No message of yours is waiting.')
  )
}

/** Where in a queue of this length the words put a message, counted from 0. */
function readPlace(place: string, length: number): number {
  const index = place === '' || place === 'first' ? 0 : place === 'last' ? length - 1 : Number(place) - 1
  if (Number.isInteger(index) && index >= 0 && index < length) return index
  return refuse('invalid_input', `Expected first, last, or a place from 1 to ${length}, not "${place}".`)
}

export const messageControls: Controls = {
  release: {
    verb: 'amend',
    usage: '[#N]',
    summary: 'send a waiting message now, or all held ones',
    choices: numbers,
    async run(number, { conversation }) {
      const { client, id } = conversation
      const view = await conversation.current()
      const [held] = heldFor(view, readerOf(view, conversation.info.person))
      if (held && !number) return client.release(id, held.id, { all: true })
      return client.release(id, (await findMessage(conversation, number)).id)
    },
  },
  edit: {
    verb: 'amend',
    usage: '[#N] [TEXT]',
    summary: 'change an undelivered message',
    choices: numbers,
    async run(argument, { conversation, offer }) {
      const [number, text] = /^#\d+(\s|$)/.test(argument) ? firstWord(argument) : ['', argument]
      const message = await findMessage(conversation, number)
      if (text) return (await conversation.begin()).edit(message.id, { text })
      if (!offer) refuse('invalid_input', 'Give the new text: /edit #3 TEXT.')
      offer(`/edit #${message.number} ${message.text}`)
    },
  },
  withdraw: {
    verb: 'amend',
    usage: '[#N]',
    summary: 'take back an undelivered message',
    choices: numbers,
    run: async (number, { conversation }) =>
      conversation.client.withdraw(conversation.id, (await findMessage(conversation, number)).id),
  },
  move: {
    verb: 'amend',
    usage: '#N [PLACE]',
    summary: 'put a queued message first, or elsewhere',
    choices: (view) => queueOf(view?.messages ?? []).map(({ number }) => `#${number}`),
    async run(argument, { conversation, show }) {
      const [number, place] = firstWord(argument)
      if (!/^#?\d+$/.test(number)) refuse('invalid_input', 'Give its number and its new place: /move #3 first.')
      const wanted = Number(number.replace('#', ''))
      const view = await conversation.current()
      const { person } = conversation.info
      const { name } = readerOf(view, person)
      const queue = queueOf(view.messages).filter(({ author }) => may(person, 'amend', author === name))
      const moved =
        queue.find((message) => message.number === wanted) ?? refuse('wrong_state', `#${wanted} is not in the queue.`)
      const order = queue.filter((message) => message !== moved).toSpliced(readPlace(place, queue.length), 0, moved)
      await conversation.client.reorder(conversation.id, { messageIds: order.map(({ id }) => id) })
      show(`The queue is now ${order.map(({ number }) => `#${number}`).join(', ')}.`)
    },
  },
  busy: {
    verb: 'steer',
    usage: 'STRATEGY [TEXT]',
    summary: 'queue, extend, restart or parallel',
    choices: () => [...STRATEGIES, 'default'],
    async run(argument, chat) {
      const [name, text] = firstWord(argument)
      const strategy = STRATEGIES.find((known) => known === name)
      if (!strategy && name !== 'default')
        refuse('invalid_input', `Expected one of ${STRATEGIES.join(', ')} or default.`)
      if (text) {
        await requireNoQuestionForOperators(chat.conversation)
        return chat.send(text, strategy)
      }
      chat.conversation.whileBusy = strategy
    },
  },
  say: {
    verb: 'send',
    usage: 'TEXT',
    summary: 'send this as a message to everybody',
    run: (text, { send }) => send(text || refuse('invalid_input', 'Give its text: /say TEXT.')),
  },
}
