import type { ChannelEvents } from '../../channels/extension/index.ts'
import type { QuestionEvents } from '../../core/events/questions.ts'
import { evidenceOfAnswer } from '../../core/state/evidence.ts'
import { ignore, type Reducers } from '../draft.ts'

export const questionReducers: Reducers<QuestionEvents> = {
  question_asked: (draft, { question, seq, at }) => draft.questions.add({ ...question, seq, at, state: 'open' }),
  question_repeated: ignore,
  question_expired: (draft, { questionId }) => draft.questions.change(questionId, () => ({ state: 'expired' })),
  question_answered(draft, { answer, via, at }) {
    const { questionId, choice, label, text, late, by } = answer
    draft.addEvidence(evidenceOfAnswer(answer))
    draft.set({ recommendation: null })
    draft.questions.change(questionId, () => ({
      state: 'answered',
      answer: { choice, label, text, late, by, via, at },
    }))
  },
  question_withdrawn: (draft, { questionId }) => draft.questions.change(questionId, () => ({ state: 'withdrawn' })),
}

export const channelReducers: Reducers<ChannelEvents> = {
  question_sent: (draft, { questionId, channel, at }) =>
    draft.questions.change(questionId, () => ({ sent: { channel, at } })),
  thread_moved_on: ignore,
}
