import type { ActionView, MessageView, SessionView } from './types.ts'

/** What participants have said that the agent had not read when it proposed this action. Whoever decides should read it. */
export function saidSince({ messages }: Pick<SessionView, 'messages'>, action: Pick<ActionView, 'seq'>): MessageView[] {
  return messages.filter(
    ({ role, state, placedSeq }) =>
      role === 'participant' &&
      (state === 'batching' || state === 'queued' || (state === 'delivered' && placedSeq > action.seq)),
  )
}
