import type { MessageView, SessionView } from '../../../client/index.ts'
import { refuse } from '../../../core/errors.ts'
import { STRATEGIES } from '../../../core/vocabulary.ts'
import type { Conversation } from '../conversation.ts'
import { type Controls, firstWord } from './control.ts'

const undelivered = (view: SessionView | null): MessageView[] =>
  view?.messages.filter(({ state }) => state === 'batching' || state === 'queued' || state === 'held') ?? []

const numbers = (view: SessionView | null): string[] => undelivered(view).map(({ number }) => `#${number}`)

/** The message with this number, or one's own latest that is still undelivered. */
async function findMessage(conversation: Conversation, number: string): Promise<MessageView> {
  if (!/^(#?\d+)?$/.test(number)) refuse('invalid_input', `Expected a message's number, such as #3, not "${number}".`)
  const wanted = number && Number(number.replace('#', ''))
  const found = undelivered(await conversation.current()).findLast((message) =>
    wanted === '' ? message.author === conversation.info.person.name : message.number === wanted,
  )
  return (
    found ??
    refuse('wrong_state', wanted ? `#${wanted} is not waiting to be delivered.` : 'No message of yours is waiting.')
  )
}

export const messageControls: Controls = {
  release: {
    usage: '[#N]',
    summary: 'send a waiting message now, or all held ones',
    choices: numbers,
    async run(number, { conversation }) {
      const { client, id } = conversation
      const held = (await conversation.current()).messages.find(({ state }) => state === 'held')
      if (held && !number) return client.release(id, held.id, { all: true })
      return client.release(id, (await findMessage(conversation, number)).id)
    },
  },
  edit: {
    usage: '[#N] [TEXT]',
    summary: 'change an undelivered message',
    choices: numbers,
    async run(argument, { conversation, offer }) {
      const [number, text] = /^#\d+(\s|$)/.test(argument) ? firstWord(argument) : ['', argument]
      const message = await findMessage(conversation, number)
      if (text) return conversation.client.edit(conversation.id, message.id, { text })
      if (!offer) refuse('invalid_input', 'Give the new text: /edit #3 TEXT.')
      offer(`/edit #${message.number} ${message.text}`)
    },
  },
  withdraw: {
    usage: '[#N]',
    summary: 'take back an undelivered message',
    choices: numbers,
    run: async (number, { conversation }) =>
      conversation.client.withdraw(conversation.id, (await findMessage(conversation, number)).id),
  },
  busy: {
    usage: 'STRATEGY [TEXT]',
    summary: 'queue, extend, restart or parallel',
    choices: () => [...STRATEGIES, 'default'],
    run(argument, chat) {
      const [name, text] = firstWord(argument)
      const strategy = STRATEGIES.find((known) => known === name)
      if (!strategy && name !== 'default')
        refuse('invalid_input', `Expected one of ${STRATEGIES.join(', ')} or default.`)
      if (text) return chat.send(text, strategy)
      chat.conversation.whileBusy = strategy
      return undefined
    },
  },
  answer: {
    usage: '[QN] ANSWER',
    summary: 'answer a question, by letter or in words',
    async run(argument, { conversation }) {
      const { questions } = await conversation.current()
      const [tag, reply] = /^q\d+(\s|$)/i.test(argument) ? firstWord(argument) : ['', argument]
      const open = questions.filter(({ state }) => state === 'open')
      const answerable = [...open, ...questions.filter(({ state }) => state === 'expired')]
      const meant = tag
        ? answerable.filter((each) => tagOf(each) === tag.toUpperCase())
        : open.length > 0
          ? open
          : answerable
      const [question, another] = meant
      if (!question) refuse('wrong_state', tag ? `${tag} is not open.` : 'No question is open.')
      if (another)
        refuse('invalid_input', `Say which question: ${meant.map((each) => `/answer ${tagOf(each)} …`).join(' or ')}`)
      return conversation.client.answer(conversation.id, question.id, readAnswer(reply, question.options))
    },
  },
}

/** The short name of a question, such as Q2. */
export const tagOf = ({ id }: { id: string }): string => (id.split('-')[0] ?? id).toUpperCase()

/** A letter needs punctuation before any more words, so that "A good idea, but no" chooses nothing. */
export function readAnswer(reply: string, options: readonly string[]): { choice?: string; text?: string } {
  const letters = 'ABCD'.slice(0, options.length)
  const labelled = options.findIndex((label) => label.toLowerCase() === reply.toLowerCase())
  if (labelled >= 0) return { choice: letters[labelled] }
  const [, letter = '', text] = /^([a-d])(?:\)?$|\s*[),:.—–-]\s+(.*)$)/is.exec(reply) ?? []
  return letter && letters.includes(letter.toUpperCase()) ? { choice: letter.toUpperCase(), text } : { text: reply }
}
