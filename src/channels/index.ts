export type {
  Card,
  Channel,
  ChannelContext,
  IncomingMessage,
  Post,
  Posted,
  Press,
  PressOutcome,
  RateLimit,
  Records,
  SentCard,
  TakenThread,
} from './channel.ts'
export { ChannelError } from './channel-error.ts'
export { splitText } from './split.ts'
