import { refuse } from '../../../core/errors.ts'
import { readAnswer } from '../../../core/language/replies.ts'
import { type Controls, firstWord } from './control.ts'

export const answerControls: Controls = {
  answer: {
    verb: 'answer',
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
