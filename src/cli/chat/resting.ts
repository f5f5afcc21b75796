import type { SessionSnapshot, SessionView } from '../../client/index.ts'
import { refuse } from '../../core/errors.ts'
import type { Conversation } from './conversation.ts'

const GIVE_UP_MS = 60_000

/** The status may say that an approval waits while the agent answers a participant, or paused while work finishes. */
export function isWorkingMeanwhile({ status, turns, actions, messages }: SessionView): boolean {
  const turn = turns.at(-1)
  if (status === 'paused' && actions.some(({ state }) => state === 'running')) return true
  if ((status !== 'awaiting_command' && status !== 'paused') || turn?.state !== 'live') return false
  // A step that waits at its permit is live, and reads nothing until somebody decides.
  const blockedIds = actions.filter(({ permit, endedAt }) => permit && !endedAt).map(({ stepId }) => stepId)
  if (turn.steps.some(({ id, state }) => state === 'live' && !blockedIds.includes(id))) return true
  if (status === 'paused') return false
  const isDue = messages.some(
    ({ author, role, state, fate }) =>
      author === turn.startedBy && role === 'participant' && state === 'queued' && fate === 'joined',
  )
  return blockedIds.length === 0 && (isDue || actions.some(({ state }) => state === 'running'))
}

/** Nothing more is coming, so the open batch closes now. Resolves when the agent has done all that it can. */
export async function rest(conversation: Conversation): Promise<void> {
  if (!conversation.exists) return
  await conversation.sendNow()
  const { seq } = await conversation.current()
  const isResting = ({ view }: SessionSnapshot): boolean =>
    view !== null && view.seq >= seq && view.status !== 'working' && !isWorkingMeanwhile(view)
  const isLost = ({ connection }: SessionSnapshot): boolean => connection === 'reconnecting'
  for (;;) {
    await conversation.until((now) => isResting(now) || !['live', 'connecting'].includes(now.connection))
    const { snapshot } = conversation
    if (isResting(snapshot)) return
    if (snapshot.error) throw snapshot.error
    if (snapshot.connection === 'missing') refuse('not_found', 'The session was deleted.')
    if (!(await conversation.until((now) => !isLost(now), GIVE_UP_MS)))
      refuse('closed', `The server went away. Pick the session up with --session ${conversation.id}.`)
  }
}
