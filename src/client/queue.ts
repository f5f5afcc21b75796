import { inLine } from '../view/reducers/messages.ts'
import type { MessageView } from '../view/types.ts'

/** The messages that `reorder` takes, in their order. One that is joining the live turn is not among them. */
export const queueOf = (messages: readonly MessageView[]): MessageView[] =>
  messages.filter(({ state, fate }) => state === 'queued' && fate !== 'joined' && fate !== 'restarted').sort(inLine)
