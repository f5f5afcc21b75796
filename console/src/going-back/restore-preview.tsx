import { Square } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Client, type SessionView, SKIP_REASONS } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { type Fetched, useAnswer } from '../app/use-answer.ts'
import { Exact } from '../text/exact.tsx'
import { formatCount } from '../text/format.ts'
import { Button } from '../ui/button.tsx'
import { Fold } from '../ui/fold.tsx'
import { Comparing, FileChanges } from './file-changes.tsx'

type Preview = Awaited<ReturnType<Client['previewRestore']>>

export interface Previewing extends Fetched<Preview> {
  readOne(path: string): Promise<Preview>
  /** Gives a command the token of what is on the screen. If it is refused, the files are compared again. */
  withToken<Result>(command: (token: string) => Promise<Result>): Promise<Result>
}

const LABELS = { added: 'would come back', modified: 'would change', deleted: 'would be deleted' }

export const isAtWork = ({ turns, actions }: SessionView): boolean =>
  turns.at(-1)?.state === 'live' || actions.some(({ endedAt }) => !endedAt)

/** What putting the files back to before a turn would change, or without a turn, what undoing the last restore would. */
export function usePreview(view: SessionView, beforeTurn?: number): Previewing {
  const { client } = useServer()
  const readOne = (path?: string): Promise<Preview> => client.previewRestore(view.id, { beforeTurn, path })
  const answer = useAnswer(readOne, `${isAtWork(view)} ${view.filesRestore?.undoId}`)
  async function withToken<Result>(command: (token: string) => Promise<Result>): Promise<Result> {
    if (!answer.value || answer.isReading || answer.error)
      throw new Error('Nothing was restored, since there is no preview to go by yet.')
    try {
      return await command(answer.value.token)
    } catch (error) {
      answer.readAgain()
      throw error
    }
  }
  return { ...answer, readOne, withToken }
}

export function RestorePreview({ preview }: { preview: Previewing }): ReactNode {
  const { value, error, isReading, readOne } = preview
  if (!value || error || isReading) return <Comparing answer={preview} />
  return (
    <div>
      {value.total === 0 && <p className="muted">No file would change.</p>}
      <FileChanges changes={value} labels={LABELS} readOne={readOne} />
      <Skipped skipped={value.skipped} summary={`${formatCount(value.skippedTotal, 'file')} cannot be put back`} />
    </div>
  )
}

export function Skipped({ skipped, summary }: { skipped: Preview['skipped']; summary: string }): ReactNode {
  if (skipped.length === 0) return null
  return (
    <Fold className="skipped" summary={summary}>
      <ul>
        {skipped.map(({ path, reason, cause }) => (
          <li key={path}>
            <span className="path" dir="ltr">
              <Exact>{path}</Exact>
            </span>
            : {SKIP_REASONS[reason]}
            {cause && ` (${cause})`}
          </li>
        ))}
      </ul>
    </Fold>
  )
}

/** No files are restored under a working agent. */
export function StillAtWork({ view, children }: { view: SessionView; children: string }): ReactNode {
  const { outbox } = useServer()
  if (!isAtWork(view)) return null
  return (
    <div className="floor" data-asks>
      <Square />
      <p>{children}</p>
      <Button tone="outline" onClick={() => outbox.stop(view.id)}>
        Stop it
      </Button>
    </div>
  )
}
