import type { DecisionWith, Handlers } from '../../core/decision.ts'
import { refuse } from '../../core/errors.ts'
import { unchanged } from '../../core/events/fold.ts'
import type { Extension } from '../../core/extension.ts'
import { isTimed } from '../../core/messages/batching.ts'
import { owns } from '../../core/people/people.ts'
import { requireRight } from '../../core/people/rights.ts'
import { restart } from '../../core/session/lifecycle.ts'
import { type SessionState, statePart } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'

export interface ChannelEvents {
  question_sent: { questionId: string; channel: string }
  /** The session's thread goes on in another, even if this one is reopened. */
  thread_moved_on: { successorId: string }
}

export interface ChannelCommands {
  /** A channel has confirmed that a question went out. */
  question_sent: { questionId: string; channel: string }
  /** The session's channel has passed on all that was said while nobody was listening. */
  backlog_read: Record<never, never>
  /** The one person of a direct conversation restarts its session. */
  start_afresh: { by: Person; successorId: string }
  /** It counts only while the session is closed, and only once, so all servers agree on where the thread goes on. */
  move_thread_on: { successorId: string }
}

export const threadState = statePart<{ successorId: string | null }>('thread', { successorId: null })

export const isClosed = ({ ended, verdict }: SessionState): boolean => ended !== null || verdict !== null

const handlers: Handlers<ChannelCommands, DecisionWith<ChannelEvents>> = {
  question_sent(decision, { questionId, channel }) {
    if (decision.state.questions.some(({ id }) => id === questionId))
      decision.emit('question_sent', { questionId, channel })
  },

  /** A batch that fell due meanwhile has closed without the rest of its burst. Closed, the rest shares its turn. */
  backlog_read(decision) {
    const { batches } = decision.state
    const waiting = new Set(batches.filter(({ open, route }) => !open && route === null).map(({ author }) => author))
    for (const batch of batches)
      if (isTimed(batch) && waiting.has(batch.author)) decision.emit('batch_closed', { batchId: batch.id })
  },

  start_afresh(decision, { by, successorId }) {
    const { owner, takenOver, paused } = decision.state
    // A participant must not get away from a person who has the floor, or from a pause that is not theirs to end.
    requireRight(by, 'start_afresh', owns(by, owner) && !takenOver && !paused)
    restart(decision, by, successorId)
  },

  move_thread_on(decision, { successorId }) {
    if (isClosed(decision.state) && threadState.of(decision.state).successorId === null)
      decision.emit('thread_moved_on', { successorId })
  },
}

export const channelsExtension: Extension<ChannelEvents, ChannelCommands> = {
  handlers,
  folds: {
    question_sent: unchanged,
    thread_moved_on: (state, { successorId }) => threadState.change(state, { successorId }),
  },
  guards: {
    send({ state }, { via }) {
      if (via !== undefined && threadState.of(state).successorId !== null)
        refuse('wrong_state', 'This conversation goes on in another session.')
    },
  },
}
