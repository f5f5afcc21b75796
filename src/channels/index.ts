export type {
  Card,
  Channel,
  ChannelContext,
  DeletedMessage,
  EditedMessage,
  FilePost,
  IncomingFile,
  IncomingMessage,
  Post,
  Posted,
  Press,
  PressOutcome,
  Quote,
  RateLimit,
  Records,
  SentCard,
  TakenThread,
  UnconfirmedPost,
  WriteKind,
} from './channel.ts'
export { ChannelError } from './channel-error.ts'
export { splitText } from './toolkit/split.ts'
