import type { ChannelEvents } from '../../core/events/channels.ts'
import type { Reducers } from '../draft.ts'

export const channelReducers: Reducers<ChannelEvents> = {
  question_sent: (draft, { questionId, channel, at }) =>
    draft.questions.change(questionId, () => ({ sent: { channel, at } })),
}
