import { hasCode } from '../core/errors.ts'
import { may } from '../core/people/rights.ts'
import type { Pause, PauseReason } from '../core/state/floor.ts'
import type { Person } from '../core/vocabulary.ts'
import { PAUSE_REASONS } from '../view/summary.ts'
import type { ActionView, SessionView } from '../view/types.ts'
import type { Client } from './client.ts'
import { ownNameIn } from './own-name.ts'

/** A tool that was left to finish may belong to a turn before the last. */
const TURNS_READ = 3

/** A pause, in words for one reader. */
export interface PauseWording {
  /** Why it is paused, with no full stop. */
  why: string
  /** What resuming does, or else what the reader is waiting for. */
  next: string
  mayResume: boolean
  /** The actions that were waiting or running when a restored store was backed up. */
  mayHaveRun: ActionView[]
}

const RESUMING: Record<PauseReason, string> = {
  person: 'Nothing more starts until it is resumed.',
  step_limit: 'Resuming grants as many steps again.',
  turn_budget: 'Resuming grants the turn as much again.',
  session_budget: 'Resuming grants the session as much again.',
  day_budget: 'Resuming grants them as much again. Otherwise it goes on at midnight UTC.',
  restore: 'Resuming lets the agent go on from the backup, so check first what has happened since.',
  fault: 'Resuming lets the agent take new messages. Retry takes up the turn that was stopped.',
}

/** Null unless the session is paused. The view must be the one that this person gets. */
export function describePause(view: SessionView, person: Person): PauseWording | null {
  const { paused, turns } = view
  if (!paused) return null
  const myName = ownNameIn(view, person)
  const holder = paused.reason === 'step_limit' ? turns.at(-1)?.startedBy : paused.by
  const mayResume = may(person, 'resume', holder !== undefined && holder === myName)
  return {
    why: whyOf(paused, myName),
    next: mayResume ? RESUMING[paused.reason] : 'Your messages are kept until it goes on.',
    mayResume,
    mayHaveRun: view.actions.filter(
      ({ state, endedAt }) => paused.reason === 'restore' && state === 'interrupted' && endedAt === paused.at,
    ),
  }
}

/** A participant gets a budget's or a restore's pause as that of a person without a name. */
function whyOf({ reason, by }: Pause, myName: string | undefined): string {
  if (reason !== 'person') return PAUSE_REASONS[reason]
  if (by === undefined) return 'This conversation is paused for now'
  return `${by === myName ? 'You' : by} paused this session`
}

/** The session as it is now, if it is still there and a restore has it paused. */
async function readRestored(client: Client, sessionId: string): Promise<SessionView | undefined> {
  const view = await client.view(sessionId, { turns: TURNS_READ }).catch((error: unknown) => {
    if (!hasCode(error, 'not_found')) throw error
  })
  return view?.paused?.reason === 'restore' ? view : undefined
}

/** Every session that a restore has paused. Only operators are told that reason. */
export async function restoredSessions(client: Client): Promise<SessionView[]> {
  const views: SessionView[] = []
  let cursor: string | undefined
  do {
    const { sessions, next } = await client.list({ status: 'paused', cursor })
    for (const { id } of sessions) {
      const view = await readRestored(client, id)
      if (view) views.push(view)
    }
    cursor = next ?? undefined
  } while (cursor)
  return views
}

/** Ends a restore's pause and no other, since a colleague may have resumed and paused it meanwhile. Says whether it did. */
export async function resumeRestored(client: Client, sessionId: string): Promise<boolean> {
  if (!(await readRestored(client, sessionId))) return false
  await client.resume(sessionId)
  return true
}
