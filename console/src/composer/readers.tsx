import { Eye, Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { useTokens } from '../people/use-people.ts'
import { participantsIn, silentOwner } from '../session/company.tsx'
import { TakeOverButton } from '../session/floor.tsx'
import { isClosed } from '../session/toolbar.tsx'
import { formatList } from '../text/format.ts'

export const READERS_ID = 'readers'

const MOST_NAMES = 3

/** Tells an operator who will read what they are writing, if that is not just the agent. */
export function Readers({ view, isNote }: { view: SessionView; isNote: boolean }): ReactNode {
  const { info, may } = useServer()
  const invited = useTokens(view.id).value?.filter(({ personId }) => !view.people.some(({ id }) => id === personId))
  if (isNote) {
    return (
      <div className="sub-block readers">
        <Lock />
        <span id={READERS_ID}>
          <strong>Internal note.</strong> Only staff read it, and the agent doesn't.
        </span>
      </div>
    )
  }
  const all = [...participantsIn(view), silentOwner(view, info.person), ...(invited ?? []).map(({ name }) => name)]
  const names = [...new Set(all)].filter((name) => name !== undefined)
  if (names.length === 0 || isClosed(view)) return null
  const readers = names.length > MOST_NAMES ? [`${names.length} participants`] : names
  return (
    <div className="sub-block readers">
      <Eye />
      <span id={READERS_ID}>{formatList(view.takenOver ? readers : [...readers, 'the agent'])} will read this.</span>
      {may('take_over') && !view.takenOver && !view.takeOverRequest && <TakeOverButton view={view} />}
    </div>
  )
}
