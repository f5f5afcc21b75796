import { GitBranch } from 'lucide-react'
import { type ReactNode, useCallback, useState } from 'react'
import { hasCode, messagesOfTurn, type SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { hrefOf } from '../app/route.ts'
import { type Read, useReading } from '../app/use-reading.ts'
import { formatCount } from '../text/format.ts'
import { nameOf } from '../text/labels.ts'
import { Button } from '../ui/button.tsx'
import { CommandDialog, Dialog } from '../ui/dialog.tsx'
import { Moment } from '../ui/time.tsx'
import { RestorePreview, Skipped, StillAtWork, usePreview } from './restore-preview.tsx'

type ForkLink = SessionView['forks'][number]

const PAGE_SIZE = 10

interface ViewDialogProps {
  view: SessionView
  onClose(): void
}

/** The other session at the turn where the two part. It is null once deleted, and undefined while that is not known. */
function useOtherSide({ sessionId, beforeTurn }: ForkLink): SessionView | null | undefined {
  const read = useCallback<Read<SessionView | null>>(
    (client) =>
      client.view(sessionId, { turns: 1, before: beforeTurn + 1 }).catch((error: unknown) => {
        if (hasCode(error, 'not_found')) return null
        throw error
      }),
    [sessionId, beforeTurn],
  )
  return useReading(read, { heeds: (changedId) => changedId === sessionId }).value
}

/** Where a fork came from, and what it did to the files. */
export function ForkStrip({ view, from, onUndo }: { view: SessionView; from: ForkLink; onUndo(): void }): ReactNode {
  const original = useOtherSide(from)
  const { filesRestore } = view
  return (
    <section className="fork-strip" aria-label="Fork">
      <p className="sub-block">
        <GitBranch />
        <span>Forked before turn {from.beforeTurn} of</span>
        {original === null ? (
          <span>a deleted session</span>
        ) : (
          <a className="clipped" dir="auto" href={hrefOf({ page: 'session', id: from.sessionId })}>
            {original ? nameOf(original) : 'another session'}
          </a>
        )}
      </p>
      {filesRestore && (
        <p className="sub-block">
          <span role="status">
            {filesRestore.isUndo ? 'The restore was undone' : `${formatCount(filesRestore.total, 'file')} restored`}
          </span>
          <Button tone="outline" isSmall onClick={onUndo}>
            {filesRestore.isUndo ? 'Restore again' : 'Undo the restore'}
          </Button>
        </p>
      )}
      <Skipped skipped={filesRestore?.skipped ?? []} summary="Some files could not be put back" />
    </section>
  )
}

export function UndoRestoreDialog({ view, onClose }: ViewDialogProps): ReactNode {
  const { client } = useServer()
  const preview = usePreview(view)
  const isUndone = view.filesRestore?.isUndo
  return (
    <CommandDialog
      title={isUndone ? 'Restore the files again?' : 'Undo the restore?'}
      verb={isUndone ? 'Restore' : 'Undo'}
      onConfirm={() => preview.withToken((token) => client.undoRestore(view.id, { token }))}
      onClose={onClose}
    >
      <p className="muted going-back">
        The files will be as they were just before {isUndone ? 'the restore was undone' : 'the restore'}. That takes
        back whatever has changed since, and can be undone in its turn.
      </p>
      <RestorePreview preview={preview} />
      <StillAtWork view={view}>
        The agent is still at work, and no files can be restored until it has stopped.
      </StillAtWork>
    </CommandDialog>
  )
}

export function ForksDialog({ view: { forks }, onClose }: ViewDialogProps): ReactNode {
  const [count, setCount] = useState(PAGE_SIZE)
  return (
    <Dialog title="Forks of this session" onClose={onClose}>
      <ul className="forks">
        {forks
          .toReversed()
          .slice(0, count)
          .map((fork) => (
            <ForkRow key={fork.sessionId} link={fork} />
          ))}
      </ul>
      {forks.length > count && (
        <Button isSmall onClick={() => setCount(count + PAGE_SIZE)}>
          Show more of {forks.length}
        </Button>
      )}
    </Dialog>
  )
}

/** Forks share the original's title, so what was said in place of the turn tells them apart. */
function ForkRow({ link }: { link: ForkLink }): ReactNode {
  const fork = useOtherSide(link)
  const turn = fork?.turns.find(({ number }) => number === link.beforeTurn)
  const said = fork && turn && messagesOfTurn(fork, turn.id).map(({ text }) => text)
  return (
    <li>
      {fork === null ? (
        <span className="muted">A deleted session</span>
      ) : (
        <a className="clipped" dir="auto" href={hrefOf({ page: 'session', id: link.sessionId })}>
          {fork ? nameOf(fork) : 'Another session'}
        </a>
      )}
      {said && <bdi className="clipped">{said.join(' ')}</bdi>}
      <small className="facts">
        <span>From before turn {link.beforeTurn}</span>
        {fork && (
          <span>
            last active <Moment at={fork.updatedAt} />
          </span>
        )}
      </small>
    </li>
  )
}
