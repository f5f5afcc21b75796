import { Check, Lightbulb, ListChecks, LoaderCircle, Minus, Undo2, X } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { isTwin, type StepView } from 'turnwise/client'
import { PreviewBox } from '../cards/preview.tsx'
import { WakeChanges } from '../reminders/wake-changes.tsx'
import { ActionsContext } from '../session/view-context.ts'
import { Exact } from '../text/exact.tsx'
import { formatCost, formatCount, formatName } from '../text/format.ts'
import { Markdown } from '../text/markdown.tsx'
import { Fold } from '../ui/fold.tsx'
import { Elapsed } from '../ui/time.tsx'

const DISCARDS = {
  restart: 'Started over',
  retry: 'Retried',
  cut_off: 'Cut off and run again',
  take_over: 'Taken over',
  paused: 'Paused',
}
const STEP_ICONS = { live: LoaderCircle, done: Check, stopped: Minus, failed: X, discarded: Undo2 }

export function Step({ step, showsDetails }: { step: StepView; showsDetails: boolean }): ReactNode {
  const { state, text, thought, activities, wakeChanges, discardedBy = 'restart' } = step
  const isLive = state === 'live'
  const StateIcon = STEP_ICONS[state]
  if (!isLive && !showsDetails && !text && !thought && activities.length === 0 && !wakeChanges) return null

  const doing = activities.some(({ state, kind }) => state === 'running' && kind === 'tool')
    ? 'Working'
    : text
      ? 'Writing'
      : 'Thinking'
  return (
    <div className="thread-item step" data-state={state}>
      {thought && (
        <Fold
          className="thought"
          isOpenByDefault={isLive && !text}
          summary={
            <>
              <Lightbulb /> Thoughts
            </>
          }
        >
          <Markdown text={thought} isStreaming={isLive} />
        </Fold>
      )}
      {activities.length > 0 && <Activities step={step} />}
      {wakeChanges && <WakeChanges changes={wakeChanges} />}
      {text && state !== 'discarded' && <Markdown text={text} isStreaming={isLive} />}
      {text && state === 'discarded' && (
        <Fold
          className="thought"
          summary={
            <>
              <Undo2 /> {DISCARDS[discardedBy]}: discarded text
            </>
          }
        >
          <Markdown text={text} />
        </Fold>
      )}
      {(isLive || showsDetails) && (
        <div className="sub-block step-state">
          <StateIcon className={isLive ? 'spinning' : undefined} />
          <span className="facts">
            <span>{isLive ? doing : `Step ${state}`}</span>
            <Elapsed from={step.startedAt} to={step.endedAt} />
            <Tokens steps={[step]} isSplit={showsDetails} />
            {step.cause && <span>{step.cause}</span>}
          </span>
        </div>
      )}
    </div>
  )
}

export function Tokens({ steps, isSplit }: { steps: Pick<StepView, 'usage'>[]; isSplit?: boolean }): ReactNode {
  const sum = (kind: 'inputTokens' | 'outputTokens' | 'cachedTokens'): number =>
    steps.reduce((total, { usage }) => total + (usage?.[kind] ?? 0), 0)
  const [input, output, cached] = [sum('inputTokens'), sum('outputTokens'), sum('cachedTokens')]
  if (input + output === 0) return null
  const ofWhich = cached > 0 ? ` (${cached.toLocaleString()} cached)` : ''
  const costs = steps.flatMap(({ usage }) => usage?.cost ?? [])
  return (
    <>
      <span>
        {isSplit
          ? `${formatCount(input, 'token')} in${ofWhich}, ${output.toLocaleString()} out`
          : formatCount(input + output, 'token') + ofWhich}
      </span>
      {[...Map.groupBy(costs, ({ currency }) => currency)].map(([currency, parts]) => (
        <span key={currency}>
          {formatCost(
            parts.reduce((total, { amount }) => total + amount, 0),
            currency,
          )}
        </span>
      ))}
    </>
  )
}

/** The twin of an action is left out once it has ended, since the action's card then has its output. */
function Activities({ step: { id, activities, state } }: { step: StepView }): ReactNode {
  const actions = use(ActionsContext) ?? []
  return activities
    .filter((activity) => activity.state === 'running' || !isTwin({ actions }, id, activity))
    .map((activity) => <Activity key={activity.id} activity={activity} isStepLive={state === 'live'} />)
}

function Activity({
  activity,
  isStepLive,
}: {
  activity: StepView['activities'][number]
  isStepLive: boolean
}): ReactNode {
  const { kind, title, state, details = [] } = activity
  const isRunning = state === 'running' && isStepLive
  const shown = state === 'running' && !isStepLive ? 'ended' : state
  const Icon =
    kind === 'plan' ? ListChecks : isRunning ? LoaderCircle : { running: Minus, done: Check, failed: X }[state]
  const summary = (
    <>
      <Icon className={Icon === LoaderCircle ? 'spinning' : undefined} data-tone={shown} />
      <span className="summary-text">
        <Exact>{title}</Exact>
      </span>
      <span className={state === 'failed' ? undefined : 'visually-hidden'}>{formatName(shown)}</span>
    </>
  )
  if (details.length === 0) return <div className="sub-block">{summary}</div>
  return (
    <Fold summary={summary} isOpenByDefault={isRunning}>
      {details.map((detail, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: details have no identity but their place.
        <PreviewBox key={index} preview={detail} />
      ))}
    </Fold>
  )
}
