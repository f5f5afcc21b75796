import { Eye, RotateCw, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type ActionView, describeSentBack } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { useCompany } from '../session/company.tsx'
import { Exact } from '../text/exact.tsx'
import { hasHidden } from '../text/hidden.ts'
import { Fold, FoldButton } from '../ui/fold.tsx'
import { Elapsed } from '../ui/time.tsx'
import { ActionOutput, ActionProgress } from './action-output.tsx'
import { ACTION_STATES, describeEstimate, describeState, describeWait, historyOf, isAtGate } from './action-wording.ts'
import { Decision } from './decision.tsx'
import { Fields, isRecord, type Json } from './fields.tsx'
import { Grounds, Reason } from './grounds.tsx'
import { PreviewBox } from './preview.tsx'
import { SaidSince } from './said-since.tsx'
import { SettleTogether } from './settle-together.tsx'

/** What, why, the exact arguments, the buttons, and then the output. It folds to a line when it is sealed. */
export function ActionCard({ action }: { action: ActionView }): ReactNode {
  const { state, description, why, startedAt, endedAt, estimateMs } = action
  const { isStaff, may } = useServer()
  const { isPaused } = useCompany()
  const [choice, setChoice] = useState<boolean>()
  const isSealed = endedAt !== undefined
  // Reads that pass no gate come and go too quickly to be worth a card.
  const isBrief = action.gate === 'none' && !action.liveOutput && !action.progress
  const isPending = isAtGate(action)
  const isOpen = isPending || (choice ?? (!isSealed && !isBrief))
  const { icon: Icon } = ACTION_STATES[state]
  const [label, decider] = !isStaff && state === 'awaiting_approval' ? ['Waiting for staff'] : describeState(action)
  const wait = isPaused && describeWait(action)

  const head = (
    <>
      <Icon className={state === 'running' ? 'spinning' : undefined} data-tone={state} />
      <span className="summary-text">
        <Exact>{description}</Exact>
      </span>
      <span className="facts">
        <span data-tone={state}>{label}</span>
        {decider && <span className="decider">{decider}</span>}
        {startedAt && <Elapsed from={startedAt} to={endedAt} />}
        {!isSealed && estimateMs !== undefined && <span>{describeEstimate(estimateMs)}</span>}
      </span>
    </>
  )

  const card = (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for the fields of a form.
    <div
      className="thread-item action"
      role="group"
      aria-label={`Action: ${description}`}
      data-state={state}
      data-blocks-step={(action.permit && isPending) || undefined}
      data-open={isOpen || undefined}
    >
      {/* A participant gets nothing that it could open to. */}
      {isPending || !isStaff ? (
        <div className="action-head">{head}</div>
      ) : (
        <FoldButton isOpen={isOpen} onToggle={setChoice}>
          {head}
        </FoldButton>
      )}
      {isPending && <SentBack action={action} />}
      {isOpen && isStaff && (
        <>
          {why && (
            <p className="why" dir="auto">
              {why}
            </p>
          )}
          <Call action={action} />
          <Grounds action={action} />
          <TheirWording action={action} />
          <ActionProgress action={action} />
          <ActionOutput action={action} />
          <History lines={historyOf(action, isPaused)} />
          {isPending && <SaidSince action={action} />}
        </>
      )}
      <Reason action={action} isOpen={isOpen} />
      {wait && <p className="action-history">{wait}</p>}
      <Decision action={action} />
    </div>
  )
  return (
    <>
      {card}
      {state === 'awaiting_approval' && may('approve') && <SettleTogether after={action} />}
    </>
  )
}

function SentBack({ action }: { action: ActionView }): ReactNode {
  const why = describeSentBack(action)
  if (!why) return null
  return (
    <p className="warning">
      <RotateCw />
      {why}
    </p>
  )
}

function Call({ action: { tool, args, preview, description, proposedArgs } }: { action: ActionView }): ReactNode {
  const isUnshown = ([, value]: [string, Json]): boolean => value !== preview?.text
  const unshown = isRecord(args) ? Object.fromEntries(Object.entries(args).filter(isUnshown)) : args
  return (
    <>
      {preview && <PreviewBox preview={preview} />}
      {preview && preview.kind !== 'command' ? (
        <Fold
          summary={
            <span>
              Exact arguments of <Exact>{tool}</Exact>
            </span>
          }
          isOpenByDefault={hasHidden(args)}
        >
          <Fields value={args} />
        </Fold>
      ) : (
        <Fields value={unshown} />
      )}
      {proposedArgs !== undefined && (
        <Fold summary="As the agent proposed it">
          <Fields value={proposedArgs} />
        </Fold>
      )}
      {hasHidden([tool, description, args, preview?.text]) && (
        <p className="warning">
          <TriangleAlert />
          This has hidden or direction-changing characters, shown here by their codes.
        </p>
      )}
    </>
  )
}

function TheirWording({ action: { description, participantDescription } }: { action: ActionView }): ReactNode {
  if (!useCompany().isShared || participantDescription === description) return null
  return (
    <p className="sub-block told">
      <Eye />
      <span>
        {participantDescription === undefined ? (
          'Participants are not told what this is.'
        ) : (
          <>
            Participants read:{' '}
            <q>
              <Exact>{participantDescription}</Exact>
            </q>
          </>
        )}
      </span>
    </p>
  )
}

function History({ lines }: { lines: string[] }): ReactNode {
  return lines.length > 0 && <p className="action-history">{[...new Set(lines)].join(' ')}</p>
}
