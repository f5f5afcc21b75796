import type { QuestionView } from '../../../client/index.ts'
import { refuse } from '../../../core/errors.ts'
import { readAnswer } from '../../../core/language/replies.ts'
import type { Conversation } from '../conversation.ts'
import { openForOperators, readerOf } from '../reader.ts'
import { tagOf } from './answers.ts'
import type { Chat } from './control.ts'

// Participants read an ordinary message, and it cannot be taken back. So a line that may be meant for operators is
// sent as one only by /say.

/** A note with a slip at its start, such as a space before it or the wrong slash. */
const NEAR_NOTE = /^\s*[/\\][/\\\s]*note/i
/** A path or a comment has a second slash. */
const NEAR_CONTROL = /^\/[^\s/]+(\s|$)/

export const looksLikeNote = (line: string): boolean => NEAR_NOTE.test(line)

/** Takes a line that gives no control. `questions` are those for operators that were open while it was written. */
export async function takePlainLine(line: string, chat: Chat, questions: readonly QuestionView[]): Promise<void> {
  const { conversation } = chat
  if (looksLikeNote(line) || NEAR_CONTROL.test(line))
    refuse('invalid_input', 'Nothing was sent, since that looks like a control. See /help, or send it with /say TEXT.')
  const [question, another] = await questionsBeside(conversation, questions)
  if (!question) return chat.send(line)
  const answer = readAnswer(line.trim(), question.options)
  const isAnswerable = question.state === 'open' || question.state === 'expired'
  if (answer.choice && isAnswerable && !another) return conversation.client.answer(conversation.id, question.id, answer)
  refuseBeside(question)
}

/** For the other ways to send an ordinary message. */
export async function requireNoQuestionForOperators(conversation: Conversation): Promise<void> {
  const [question] = await questionsBeside(conversation, [])
  if (question) refuseBeside(question)
}

/** The questions for operators that a line may be an answer to, as they stand now. One's own answer ends the doubt. */
async function questionsBeside(conversation: Conversation, earlier: readonly QuestionView[]): Promise<QuestionView[]> {
  const seen = earlier.length > 0 ? earlier : openForOperators(conversation.snapshot.view)
  if (seen.length === 0) return []
  const view = await conversation.client.view(conversation.id)
  const { name } = readerOf(view, conversation.info.person)
  const closed = view.questions.filter(
    ({ id, state, answer }) =>
      state !== 'open' && !(answer && answer.by === name) && seen.some((each) => each.id === id),
  )
  return [...closed, ...openForOperators(view)]
}

function refuseBeside(question: QuestionView): never {
  const tag = tagOf(question)
  return refuse(
    'wrong_state',
    question.state === 'open'
      ? `Nothing was sent, since ${tag} is for operators only. Answer it with /answer TEXT, or write to everybody with /say TEXT.`
      : `Nothing was sent, since ${tag} closed while you wrote. Keep this among operators with /note TEXT, or write to everybody with /say TEXT.`,
  )
}
