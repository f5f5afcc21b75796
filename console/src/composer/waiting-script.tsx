import { MessageCircleQuestion } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionView } from 'turnwise/client'

/** Says what a message does while a script waits for an answer, since most words would go past it to the agent. */
export function WaitingScript({ view }: { view: SessionView }): ReactNode {
  const question = view.questions.find(({ asker, state }) => asker !== undefined && state === 'open')
  if (!question) return null
  return (
    <div className="sub-block readers" role="note">
      <MessageCircleQuestion />
      <span>
        The script is still waiting for an answer.{' '}
        {question.options.length === 0
          ? 'The text that you send here is that answer.'
          : "Send an option's letter, or use the card. Other words go to the agent, and don't answer it."}
      </span>
    </div>
  )
}
