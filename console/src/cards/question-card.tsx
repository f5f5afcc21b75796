import { Check, Lock, MessageCircleQuestion } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { QuestionView } from 'turnwise/client'
import { OPTION_LETTERS, type ReadAnswer, readAnswer } from '../../../src/core/language/replies.ts'
import { useServer, useSessionId, useSessionShelf } from '../app/context.ts'
import { useKept } from '../app/shelf.ts'
import { useCompany } from '../session/company.tsx'
import { Markdown } from '../text/markdown.tsx'
import { Button } from '../ui/button.tsx'
import { Form } from '../ui/form.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Moment } from '../ui/time.tsx'
import { DecidingButton } from './deciding-button.tsx'

const OPERATORS = 'operators'

export function QuestionCard({ question }: { question: QuestionView }): ReactNode {
  const { client } = useServer()
  const sessionId = useSessionId()
  const command = useCommand()
  const { id, text, context, options, state, answer } = question
  const shelf = useSessionShelf()
  const draftKey = `answer/${id}`
  const typed = useKept<string>(shelf, draftKey) ?? ''
  const [wasTypedIn, setTypedIn] = useState(false)
  const isForStaff = question.to === OPERATORS
  const isOpen = state === 'open' || state === 'expired'

  async function give(said: ReadAnswer): Promise<void> {
    const isGiven = await command.run(() => client.answer(sessionId, id, said))
    if (isGiven) shelf.save(draftKey, undefined)
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for the fields of a form.
    <div className="thread-item card question" role="group" aria-label="Question" data-state={state}>
      <div className="sub-block">
        {isForStaff ? <Lock /> : <MessageCircleQuestion />}
        <QuestionState question={question} />
      </div>
      <p className="question-text" dir="auto">
        {text}
      </p>
      {context && <Markdown text={context} />}
      {isOpen && options.length > 0 && (
        <div className="options">
          {options.map((label, index) => (
            <DecidingButton
              key={OPTION_LETTERS[index]}
              tone="outline"
              onDecide={() => give({ choice: OPTION_LETTERS[index], text: typed.trim() || undefined })}
            >
              <kbd>{OPTION_LETTERS[index]}</kbd>
              {label}
            </DecidingButton>
          ))}
        </div>
      )}
      {answer && (answer.label || answer.text) && (
        <p className="answer" dir="auto">
          <Check />
          <span>
            {answer.label && <strong>{answer.label}</strong>}
            {answer.label && answer.text && ' · '}
            {answer.text}
          </span>
        </p>
      )}
      {(isOpen || (wasTypedIn && typed && !command.isBusy)) && (
        <Form className="own-answer" onSubmit={() => give(readAnswer(typed, options))}>
          <input
            aria-label="Your answer"
            placeholder={options.length > 0 ? 'Add a comment, or answer in your own words' : 'Your answer'}
            dir="auto"
            required
            value={typed}
            onChange={({ target }) => {
              setTypedIn(true)
              shelf.save(draftKey, target.value || undefined)
            }}
          />
          <Button type="submit" tone="outline" isBusy={command.isBusy}>
            Answer
          </Button>
        </Form>
      )}
      {isOpen && isForStaff && (
        <small>Participants see neither this question nor your answer. The agent reads both.</small>
      )}
      <Refusal>{command.refusal}</Refusal>
    </div>
  )
}

function QuestionState({
  question: { state, to, asker, deadlineAt, sent, answer },
}: {
  question: QuestionView
}): ReactNode {
  const { myName } = useCompany()
  const addressee = to === OPERATORS ? 'staff' : to !== myName && to
  return (
    <span className="facts">
      <span>{asker ? `Question from ${asker}` : addressee ? `Question for ${addressee}` : 'Question'}</span>
      {state === 'open' && deadlineAt && (
        <span>
          due <Moment at={deadlineAt} />
        </span>
      )}
      {state === 'expired' && <span>past its deadline, but an answer is still delivered</span>}
      {state === 'withdrawn' && <span>withdrawn</span>}
      {state === 'open' && sent && <span>also sent by {sent.channel}</span>}
      {answer && (
        <span>
          answered {answer.late && 'late '}by {answer.by}
          {answer.via && answer.via !== 'api' && ` (${answer.via})`}
        </span>
      )}
    </span>
  )
}
