import { FileMinus, FilePen, FilePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Client } from 'turnwise/client'
import { type Fetched, useAnswer } from '../app/use-answer.ts'
import { DiffLines } from '../cards/preview.tsx'
import { Exact } from '../text/exact.tsx'
import { formatCount } from '../text/format.ts'
import { Button } from '../ui/button.tsx'
import { Fold } from '../ui/fold.tsx'
import { messageOf, Refusal } from '../ui/refusal.tsx'

type Changes = Awaited<ReturnType<Client['changedFiles']>>
type FileChange = Changes['files'][number]

/** Up to so many files, their diffs are open from the start. */
const FEW_FILES = 3

const ICONS = { added: FilePlus, modified: FilePen, deleted: FileMinus }
const KINDS = { file: 'a plain file', executable: 'executable', link: 'a link' }
const OMISSIONS = {
  binary: 'It is not text, so it has no diff.',
  too_large: 'It is too large for a diff.',
  too_many: 'There was no room for its diff.',
}

interface FileChangesProps {
  changes: Changes
  /** What to call each status, since a restore has yet to happen. */
  labels: Record<FileChange['status'], string>
  /** Asks for one file, whose diff the list had no room for. */
  readOne(path: string): Promise<Changes>
}

export function FileChanges({ changes: { files, total }, labels, readOne }: FileChangesProps): ReactNode {
  return (
    <ul className="file-changes">
      {files.map((file) => {
        const Icon = ICONS[file.status]
        const summary = (
          <>
            <Icon />
            <span className="path" dir="ltr">
              <Exact>{file.path}</Exact>
            </span>
            <span className="file-status" data-status={file.status}>
              {labels[file.status]}
            </span>
            <LineCounts files={[file]} />
          </>
        )
        return (
          <li key={file.path}>
            <Fold summary={summary} isOpenByDefault={total <= FEW_FILES}>
              {file.omitted === 'too_many' ? <LateDiff read={() => readOne(file.path)} /> : <FileDiff file={file} />}
            </Fold>
          </li>
        )
      })}
      {total > files.length && <li className="sub-block">And {formatCount(total - files.length, 'more file')}.</li>}
    </ul>
  )
}

export function LineCounts({ files }: { files: Pick<FileChange, 'addedLines' | 'removedLines'>[] }): ReactNode {
  const added = files.reduce((sum, { addedLines }) => sum + addedLines, 0)
  const removed = files.reduce((sum, { removedLines }) => sum + removedLines, 0)
  if (added + removed === 0) return null
  return (
    <span className="line-counts" role="img" aria-label={`${formatCount(added, 'line')} added, ${removed} removed`}>
      {added > 0 && <span className="added">+{added.toLocaleString()}</span>}
      {removed > 0 && <span className="removed">−{removed.toLocaleString()}</span>}
    </span>
  )
}

function FileDiff({ file: { diff, kind, omitted, isCut } }: { file: FileChange }): ReactNode {
  const remarks = [
    kind && `Before: ${KINDS[kind.before]}. After: ${KINDS[kind.after]}.`,
    omitted && OMISSIONS[omitted],
    isCut && 'This is only the start of a longer diff.',
    !diff && !kind && !omitted && 'It is empty.',
  ].filter(Boolean)
  return (
    <>
      {diff && (
        <div className="code-block diff">
          <DiffLines text={diff} />
        </div>
      )}
      {remarks.length > 0 && <small>{remarks.join(' ')}</small>}
    </>
  )
}

function LateDiff({ read }: { read(): Promise<Changes> }): ReactNode {
  const answer = useAnswer(read)
  if (!answer.value) return <Comparing answer={answer} />
  const [file] = answer.value.files
  return file ? <FileDiff file={file} /> : <small>It no longer differs.</small>
}

/** Stands in for changes that have yet to come, or that could not be read. */
export function Comparing({ answer: { error, isReading, readAgain } }: { answer: Fetched<unknown> }): ReactNode {
  if (isReading) return <small role="status">Comparing the files…</small>
  return (
    <div className="buttons">
      <Refusal>{messageOf(error)}</Refusal>
      <Button isSmall onClick={readAgain}>
        Try again
      </Button>
    </div>
  )
}
