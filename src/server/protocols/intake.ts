import { z } from 'zod'
import { describeIssues } from '../../config/fields.ts'
import type { Config } from '../../config/index.ts'
import { refuse, TurnwiseError } from '../../core/errors.ts'
import { wasOvertaken } from '../../core/floor/overtaken.ts'
import { nameIn } from '../../core/people/people.ts'
import { may, requireRight } from '../../core/people/rights.ts'
import { toMs } from '../../core/time.ts'
import type { Person } from '../../core/vocabulary.ts'
import { type ApproveInput, type MessageInput, messageInput, type PageInput } from '../../runtime/inputs.ts'
import { checkContent } from '../../runtime/messages/checking.ts'
import { hostOf } from '../../runtime/plugins/host.ts'
import type { Runtime } from '../../runtime/runtime.ts'
import { restoredMsOf } from '../../runtime/sessions/restoring.ts'
import { emptyView } from '../../view/reduce.ts'
import type { SessionView } from '../../view/types.ts'
import { LEFT_OUT, type NewMessage, type SaidMessage } from './history.ts'
import { actionIdIn, approvalIdOf } from './parts.ts'
import type { ThreadReader } from './thread.ts'

/** How far back a request looks for the messages and replies that it is about. */
const RECENT_TURNS = 10
/** Each open stream keeps such a view. */
const RECENT_BYTES = 1024 * 1024

/** Stands in for the unknown time at which a late message was written. */
const LONG_AGO_MS = 0

/** What a client may add to a request, as it could to a message. */
export const sendOptions = messageInput
  .pick({ author: true, now: true, whileBusy: true, reportsTyping: true, internal: true })
  .strip()
export type SendOptions = z.output<typeof sendOptions>

const internalMark = z.object({ internal: z.boolean() })

/** A message's metadata is the application's own, and may be anything. */
export const internalIn = (metadata: unknown): boolean | undefined => internalMark.safeParse(metadata).data?.internal

export interface Caller extends ThreadReader {
  runtime: Runtime
  sessionId: string
  /** When the request began to arrive, if it was slow. */
  sentMs?: number
}

/** An earlier message of the client's history that could not be accepted. */
export interface RefusedMessage {
  messageId: string
  reason: string
}

export const isRefusal = (error: unknown, ...codes: TurnwiseError['code'][]): error is TurnwiseError =>
  error instanceof TurnwiseError && codes.includes(error.code)

/** Zod leaves this switch out of its types. Without it, a long list of faults takes seconds. */
const FIRST_FAULT_ONLY = { reportInput: false, abortEarly: true }

export function parseRequest<Schema extends z.ZodType>(
  schema: Schema,
  body: unknown,
  client: string,
): z.output<Schema> {
  const parsed = schema.safeParse(body, FIRST_FAULT_ONLY)
  if (parsed.success) return parsed.data
  const [fault] = describeIssues(parsed.error).split('\n')
  return refuse('invalid_input', `Send the body that ${client} sends (${fault}).`)
}

/** A chat exists for its client before its first message makes the session. */
export async function viewOrEmpty(
  { runtime, sessionId, by }: Caller,
  page: PageInput,
  mostBytes?: number,
): Promise<SessionView> {
  try {
    return await hostOf(runtime).page(sessionId, page, by, mostBytes)
  } catch (error) {
    if (isRefusal(error, 'not_found')) return emptyView(sessionId)
    throw error
  }
}

export const recentView = (caller: Caller): Promise<SessionView> =>
  viewOrEmpty(caller, { turns: RECENT_TURNS }, RECENT_BYTES)

/** Sends messages in order. A refused one stays in the client's history, so only the last may fail the request. */
export async function sendAll(
  caller: Caller,
  news: readonly NewMessage[],
  { now, ...options }: SendOptions,
  view: SessionView,
): Promise<RefusedMessage[]> {
  const { runtime, sessionId, by } = caller
  const refusals: RefusedMessage[] = []
  const host = hostOf(runtime)
  // Not even the newest is a reply to what those before it set off.
  let sentMs = caller.sentMs ?? host.clock.now()
  const mayBeLost = news.some(({ isAnswered }) => isAnswered) && (await isAsRestored(caller, view))
  for (const [index, { isLate, isSubject, isAnswered, ...said }] of news.entries()) {
    const isLast = index === news.length - 1
    try {
      const message = messageOf(host.config.limits, said, { ...options, now: isLast ? now : undefined })
      // The options with which it was first sent are lost, and `internal` may have been among them.
      const isUnmarked = !isSubject && said.internal === undefined && !options.internal
      if (isUnmarked && may(by, 'write_internal') && hasParticipants(view)) refuseUnmarked()
      const isUntimed = isLate && !(await isOvertaken(caller, said.id, sentMs))
      await host.receive(sessionId, message, by, {
        sentMs: isUntimed ? LONG_AGO_MS : sentMs,
        predatesRestore: mayBeLost && isAnswered,
      })
      // A late stop counts from now, and must not hold what follows it in this very request.
      if (isUntimed && !isLast && (await isOvertaken(caller, said.id, sentMs))) sentMs = host.clock.now()
    } catch (error) {
      if (isLast || !isRefusal(error, 'invalid_input', 'too_large', 'id_reused', 'forbidden')) throw error
      refusals.push({ messageId: said.id, reason: error.message })
    }
  }
  return refusals
}

/** Whether a stop has come since that time. */
async function isOvertaken({ runtime, sessionId, by }: Caller, id: string, sentMs: number): Promise<boolean> {
  const state = await hostOf(runtime).state(sessionId)
  return state !== undefined && wasOvertaken(state, { id, by: { ...by, name: nameIn(state, by) ?? by.name }, sentMs })
}

/** Whether the session has had no message since its store was restored. A client then holds what the backup lacks. */
async function isAsRestored({ runtime }: Caller, { messages }: SessionView): Promise<boolean> {
  const restoredMs = await restoredMsOf(hostOf(runtime).store)
  return restoredMs !== undefined && messages.every(({ at }) => toMs(at) < restoredMs)
}

/** Refuses a message that no session would accept from this person. */
export function checkSaid(limits: Config['limits'], by: Person, said: SaidMessage, options: SendOptions): void {
  const message = messageOf(limits, said, options)
  if (message.internal) requireRight(by, 'write_internal')
  checkContent(limits, message, by)
}

function messageOf(limits: Config['limits'], said: SaidMessage, options: SendOptions): MessageInput {
  const { id, text, attachments, internal } = said
  if (attachments.some(({ url }) => url === LEFT_OUT)) refuseLeftOut(limits.requestBytes)
  return { ...options, id, text, attachments, internal: internal || options.internal }
}

const hasParticipants = ({ owner, people, messages }: SessionView): boolean =>
  owner !== null || [...people, ...messages].some(({ role }) => role === 'participant')

const refuseUnmarked = (): never =>
  refuse(
    'invalid_input',
    'This message may have been meant as an internal note, and participants would read it. Send it again as a new message.',
  )

const refuseLeftOut = (requestBytes: number): never =>
  refuse(
    'too_large',
    `The request had no room for this message's files. Send it again by itself, in ${requestBytes} bytes at most.`,
  )

export interface ApprovalResponse extends Pick<ApproveInput, 'args' | 'allow'> {
  approvalId: string
  approved: boolean
  reason?: string
}

/** The first decision stands. A later one is no error: the stream that follows shows what became of the action. */
export async function decideApproval(caller: Caller, response: ApprovalResponse): Promise<void> {
  const { runtime, sessionId, by } = caller
  const { approvalId, approved, reason, args, allow } = response
  const actionId = actionIdIn(approvalId)
  const action = approved ? (await recentView(caller)).actions.find(({ id }) => id === actionId) : undefined
  if (action && (approvalIdOf(action) !== approvalId || action.announcedSeq === undefined)) return
  try {
    if (approved) await runtime.approve(sessionId, actionId, { args, allow, announcedSeq: action?.announcedSeq }, by)
    else await runtime.reject(sessionId, actionId, { reason }, by)
  } catch (error) {
    if (!isRefusal(error, 'wrong_state')) throw error
  }
}
