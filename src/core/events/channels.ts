import { type Folds, unchanged } from './fold.ts'

export interface ChannelEvents {
  question_sent: { questionId: string; channel: string }
}

export const channelFolds: Folds<ChannelEvents> = {
  question_sent: unchanged,
}
