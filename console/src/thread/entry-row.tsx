import { AlarmClock, CircleAlert, Gavel, Headset, Pause, Square } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { NoticeView } from 'turnwise/client'
import { ActionCard } from '../cards/action-card.tsx'
import { QuestionCard } from '../cards/question-card.tsx'
import { useCompany } from '../session/company.tsx'
import { Exact } from '../text/exact.tsx'
import { FoundMark } from './found.tsx'
import { Message } from './message.tsx'
import { Step } from './step.tsx'
import type { Entry } from './timeline.ts'

const sideAnswerOf = (entry: Entry): string | undefined => (entry.kind === 'message' ? entry.sideAnswer : undefined)

interface EntryRowProps {
  entry: Entry
  showsDetails?: boolean
}

function contentOf({ entry, showsDetails = false }: EntryRowProps): ReactNode {
  switch (entry.kind) {
    case 'message':
      return <Message message={entry.item} sideAnswer={entry.sideAnswer} />
    case 'step':
      return <Step step={entry.item} showsDetails={showsDetails} />
    case 'action':
      return <ActionCard action={entry.item} />
    case 'question':
      return <QuestionCard question={entry.item} />
    case 'notice':
      return <Notice notice={entry.item} />
  }
}

export const EntryRow = memo(
  function EntryRow(props: EntryRowProps): ReactNode {
    return (
      <>
        <FoundMark entryKey={props.entry.key} />
        {contentOf(props)}
      </>
    )
  },
  (before, after) =>
    before.entry.item === after.entry.item &&
    sideAnswerOf(before.entry) === sideAnswerOf(after.entry) &&
    before.showsDetails === after.showsDetails,
)

function Notice({ notice: { kind, text, actionIds, by } }: { notice: NoticeView }): ReactNode {
  const { myName, isShared } = useCompany()
  const isNamed = by !== undefined && (isShared || by !== myName)
  return (
    <p className="entry notice" data-kind={kind}>
      {(kind === 'reminder' || kind === 'wakes_suspended') && <AlarmClock />}
      {kind === 'failure' && <CircleAlert />}
      {(kind === 'stopped' || kind === 'redirected') && <Square />}
      {(kind === 'paused' || kind === 'step_limit') && <Pause />}
      {(kind === 'taken_over' || kind === 'given_back') && <Headset />}
      {kind === 'reopened' && <Gavel />}
      <span className="facts">
        <span>{actionIds ? <Exact>{text}</Exact> : text}</span>
        {isNamed && (
          <span>
            by <bdi>{by}</bdi>
          </span>
        )}
      </span>
    </p>
  )
}
