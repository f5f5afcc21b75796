import { FileDiff } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TurnView } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { useAnswer } from '../app/use-answer.ts'
import { Exact } from '../text/exact.tsx'
import { formatCount, formatList } from '../text/format.ts'
import { Fold } from '../ui/fold.tsx'
import { Comparing, FileChanges, LineCounts } from './file-changes.tsx'

const LABELS = { added: 'added', modified: 'changed', deleted: 'deleted' }

interface TurnFilesProps {
  turn: number
  changed: NonNullable<TurnView['changed']>
}

/** The files that changed during a turn. Their diffs are read when it is opened. */
export function TurnFiles({ turn, changed }: TurnFilesProps): ReactNode {
  const { files, total } = changed
  const summary = (
    <>
      <FileDiff />
      {formatCount(total, 'file')} changed
      {files.length === total && <LineCounts files={files} />}
    </>
  )
  return (
    <Fold className="thread-item turn-files" summary={summary}>
      <Diffs turn={turn} changed={changed} />
    </Fold>
  )
}

function Diffs({ turn, changed: { files, total, toId } }: TurnFilesProps): ReactNode {
  const { client } = useServer()
  const sessionId = useSessionId()
  const read = (path?: string): ReturnType<typeof client.changedFiles> => client.changedFiles(sessionId, { turn, path })
  const answer = useAnswer(read, toId)
  if (answer.value) return <FileChanges changes={answer.value} labels={LABELS} readOne={read} />
  // The log keeps the names after the checkpoints have been pruned.
  const names = files.map(({ path }) => path).concat(total > files.length ? `${total - files.length} more` : [])
  return (
    <>
      {!answer.isReading && (
        <small>
          <Exact>{formatList(names)}</Exact>
        </small>
      )}
      <Comparing answer={answer} />
    </>
  )
}
