import type { Activity } from '../core/vocabulary.ts'
import { isUndelivered } from './reducers/messages.ts'
import type { ActionView, MessageView, SessionView } from './types.ts'

// What an action's card shows of the rest of the session.

/** A coding agent shows the output of an action on its way in an activity of the same name. They are shown as one. */
export const isTwin = ({ actions }: Pick<SessionView, 'actions'>, stepId: string, { title }: Activity): boolean =>
  actions.some((action) => action.stepId === stepId && action.description === title)

/** What the activity of an action that has not finished holds of its output. */
export function twinsOutput({ turns }: SessionView, { stepId, description }: ActionView): string {
  const step = turns.flatMap(({ steps }) => steps).findLast(({ id }) => id === stepId)
  const twin = step?.activities.findLast(({ title, state }) => title === description && state === 'running')
  return twin?.details?.find(({ kind }) => kind === 'text')?.text ?? ''
}

/** What participants have said that the agent had not read when it proposed this action. Whoever decides should read it. */
export function saidSince({ messages }: Pick<SessionView, 'messages'>, action: Pick<ActionView, 'seq'>): MessageView[] {
  return messages.filter(
    (message) =>
      message.role === 'participant' &&
      (isUndelivered(message) || (message.state === 'delivered' && message.placedSeq > action.seq)),
  )
}

/** A call that failed before it reached its gate. Nothing ran, so participants are left to the agent's own words. */
export const failedUnannounced = ({ state, announcedAt, startedAt }: ActionView): boolean =>
  state === 'failed' && !announcedAt && !startedAt
