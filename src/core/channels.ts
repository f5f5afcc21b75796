import type { Handlers } from './decision.ts'

export interface ChannelCommands {
  /** A channel has confirmed that a question went out. */
  question_sent: { questionId: string; channel: string }
}

export const channelHandlers: Handlers<ChannelCommands> = {
  question_sent(decision, { questionId, channel }) {
    if (decision.state.questions.some(({ id }) => id === questionId))
      decision.emit('question_sent', { questionId, channel })
  },
}
