import { type ChatInstance, ConsoleLogger, type Message } from 'chat'
import type { Bridge } from './bridge.ts'
import type { Hearing } from './hearing.ts'
import type { History } from './history.ts'
import type { AdapterState } from './state.ts'

type Lazy = Message | (() => Promise<Message>)

interface Parts {
  state: AdapterState
  hearing: Hearing
  history?: History
  /** Runs the storing of one event, and sees to it that a failure is not lost. */
  take(work: () => Promise<void>): Promise<void>
}

const ignore = (): void => {}
const nothing = async (): Promise<undefined> => undefined
const resolved = async (message: Lazy): Promise<Message> => (typeof message === 'function' ? message() : message)

/** What an adapter talks to in place of the `Chat` class, which answers the service before its handlers have run. */
export function chatInstance({ adapter }: Bridge, { state, hearing, history, take }: Parts): ChatInstance {
  const hear = (_: unknown, thread: string, given: Lazy): Promise<void> =>
    take(async () => {
      // Messages that are ready keep their order.
      const message = typeof given === 'function' ? await given() : given
      await (history ? history.cued(thread, message) : hearing.message(thread, message))
    })
  const logger = new ConsoleLogger('warn')
  const lacking = (what: string): never => {
    throw new Error(`The ${adapter.name} adapter needs Chat SDK's ${what}, which Turnwise doesn't keep.`)
  }
  return {
    getState: () => state,
    getUserName: () => adapter.userName,
    getLogger: (prefix) => logger.child(prefix ?? adapter.name),
    handleIncomingMessage: hear,
    processMessage: hear,
    processMessageUpdated: ({ threadId, message }) =>
      take(async () => hearing.message(threadId, await resolved(message), true)),
    processMessageDeleted: ({ threadId, messageId }) => take(() => hearing.deleted(threadId, messageId)),
    processAction: (event) => take(() => hearing.action(event)),
    processSlashCommand: (event) => take(() => hearing.command(event)),
    get history() {
      return lacking('history')
    },
    get transcripts() {
      return lacking('transcripts')
    },
    // These are about things that the bridge never shows or starts.
    abortTurn: nothing,
    processModalSubmit: nothing,
    processOptionsLoad: nothing,
    processModalClose: ignore,
    processReaction: ignore,
    processAgentSessionStopped: ignore,
    processAgentSessionTitleChanged: ignore,
    processAppContextChanged: ignore,
    processAppHomeOpened: ignore,
    processAssistantContextChanged: ignore,
    processAssistantThreadStarted: ignore,
    processMemberJoinedChannel: ignore,
  }
}
