import type { ReactNode } from 'react'
import type { ActionView } from 'turnwise/client'
import { Scrolling } from '../text/code-block.tsx'
import { formatShare } from '../text/format.ts'
import { plainOutput } from '../text/hidden.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Elapsed } from '../ui/time.tsx'
import { isRecord, type Json } from './fields.tsx'

const RERUNS = { restart: 'Run again with new input', parallel: 'Run alongside with new input' }

export function ActionProgress({ action: { state, progress, runs } }: { action: ActionView }): ReactNode {
  const { text, fraction } = (state === 'running' && progress) || {}
  return (
    <>
      {runs.length > 1 &&
        runs.map(({ number, rerun, state, startedAt, endedAt }) => (
          <div key={number} className="sub-block">
            <span className="facts">
              <span>{rerun ? RERUNS[rerun] : `Run ${number}`}</span>
              <span>{state}</span>
              <Elapsed from={startedAt} to={endedAt} />
            </span>
          </div>
        ))}
      {(text || fraction !== undefined) && (
        <div className="progress">
          {fraction !== undefined && (
            <span className="bar" role="progressbar" aria-label="Progress" aria-valuenow={Math.round(fraction * 100)}>
              <span style={{ scale: `${fraction} 1` }} />
            </span>
          )}
          <span className="facts">
            {fraction !== undefined && <span>{formatShare(fraction)}</span>}
            {text && <span>{text}</span>}
          </span>
        </div>
      )}
    </>
  )
}

/** Text with its own line breaks, where JSON would escape them. */
function readable(output: Json): string {
  if (typeof output === 'string') return plainOutput(output)
  if (!isRecord(output)) return JSON.stringify(output, null, 2)
  const fields = Object.entries(output).map(([name, field]) => [name, readable(field)] as const)
  return fields.map(([name, text]) => `${name}:${text.includes('\n') ? '\n' : ' '}${text}`).join('\n')
}

export function ActionOutput({ action: { state, output, liveOutput, late } }: { action: ActionView }): ReactNode {
  const text = readable(output ?? liveOutput)
  return (
    <>
      {text && <Output title="Output" text={text} isLive={state === 'running'} />}
      {late && <Output title="It returned after all" text={readable(late.output ?? '')} />}
    </>
  )
}

function Output({ title, text, isLive }: { title: string; text: string; isLive?: boolean }): ReactNode {
  return (
    <div className="code-block output">
      <div className="code-head">
        {title}
        <CopyButton text={text} label="Copy output" />
      </div>
      <Scrolling className={isLive ? 'capped tailing' : 'capped'}>
        <span>{text}</span>
      </Scrolling>
    </div>
  )
}
