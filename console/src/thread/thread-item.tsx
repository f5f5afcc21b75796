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
import type { ItemRow } from './timeline.ts'

const sideAnswerOf = (itemRow: ItemRow): string | undefined =>
  itemRow.kind === 'message' ? itemRow.sideAnswer : undefined

interface ThreadItemProps {
  itemRow: ItemRow
  showsDetails?: boolean
}

function contentOf({ itemRow, showsDetails = false }: ThreadItemProps): ReactNode {
  switch (itemRow.kind) {
    case 'message':
      return <Message message={itemRow.item} sideAnswer={itemRow.sideAnswer} />
    case 'step':
      return <Step step={itemRow.item} showsDetails={showsDetails} />
    case 'action':
      return <ActionCard action={itemRow.item} />
    case 'question':
      return <QuestionCard question={itemRow.item} />
    case 'notice':
      return <Notice notice={itemRow.item} />
  }
}

export const ThreadItem = memo(
  function ThreadItem(props: ThreadItemProps): ReactNode {
    return (
      <>
        <FoundMark itemKey={props.itemRow.key} />
        {contentOf(props)}
      </>
    )
  },
  (before, after) =>
    before.itemRow.item === after.itemRow.item &&
    sideAnswerOf(before.itemRow) === sideAnswerOf(after.itemRow) &&
    before.showsDetails === after.showsDetails,
)

function Notice({ notice: { kind, text, actionIds, by } }: { notice: NoticeView }): ReactNode {
  const { myName, isShared } = useCompany()
  const isNamed = by !== undefined && (isShared || by !== myName)
  return (
    <p className="thread-item notice" data-kind={kind}>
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
