import type { z } from 'zod'
import type { Config } from '../../config/index.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import type { SessionEvent } from '../../core/events/index.ts'
import { isListeningForStop } from '../../core/floor/stopping.ts'
import { isStopPhrase } from '../../core/language/phrases.ts'
import type { Incoming } from '../../core/messages/incoming.ts'
import { loadOf } from '../../core/messages/load.ts'
import { asKnownIn, refuseName } from '../../core/people/admission.ts'
import { may } from '../../core/people/rights.ts'
import { sameJson } from '../../core/same-json.ts'
import type { NewSession } from '../../core/session/creation.ts'
import type { Attachment, Person, PersonInput } from '../../core/vocabulary.ts'
import { detach } from '../../stores/contents.ts'
import { isDataUrl } from '../../stores/data-urls.ts'
import type { Content } from '../../stores/store.ts'
import { hashIn, isOwnUrl, readAddress } from '../../view/attachment-urls.ts'
import { isPromiseLike, readJudgement, STOP_FINDINGS } from '../agent/judges.ts'
import { toJson } from '../agent/output.ts'
import { type Environment, randomId } from '../environment.ts'
import { type MessageInput, messageInput, parseInput } from '../inputs.ts'
import { traceOf } from '../log.ts'
import { namedOperator } from '../people/issuing.ts'
import { relayedFor, toPerson } from '../people/person.ts'
import type { Origin, TakenMessage } from '../plugins/plugin.ts'
import type { Session } from '../sessions/session.ts'
import { findAttachment } from './attachments.ts'
import { adaptiveWindow } from './pacing.ts'

export interface Receipt {
  id: string
  number: number
  /** Whether this message had been accepted before. */
  duplicate: boolean
}

/** A link stays in the log and in memory, as a text does. They can have this much even where texts are kept shorter. */
const LINK_CHARS = 256 * 1024

type Received = SessionEvent<'message_received'>

export interface CheckedMessage extends z.output<typeof messageInput> {
  id: string
  by: Person
  /** Whether the session may already have a message with this id. */
  mayBeKnown: boolean
  /** What was taken out of its `data:` URLs. The attachments that have `bytes` refer to it. */
  contents: Content[]
}

export function checkMessage(env: Environment, input: MessageInput, sender: PersonInput): CheckedMessage {
  const message = checkContent(env.config.limits, input, sender)
  return { ...message, id: message.id ?? randomId(env, 3), mayBeKnown: message.id !== undefined }
}

/** Refuses a message that no session would accept. */
export function checkContent(
  limits: Config['limits'],
  input: MessageInput,
  sender: PersonInput,
): Omit<CheckedMessage, 'id' | 'mayBeKnown'> & { id?: string } {
  const by = toPerson(sender)
  // Counted first, so that a long list is not refused item by item.
  const count = Array.isArray(input?.attachments) ? input.attachments.length : 0
  if (count > limits.attachments)
    refuse('too_large', `A message can have ${limits.attachments} attachments at most, and this one has ${count}.`)
  const {
    id,
    author,
    text,
    attachments: sent,
    now,
    whileBusy,
    reportsTyping,
    internal,
  } = parseInput(messageInput, input)
  if (count === 0 && text.trim() === '') refuse('invalid_input', 'A message needs text or an attachment.')
  checkMessageSize(
    limits,
    text,
    sent.map(({ url }) => url.length),
  )
  const linkChars = sent.reduce((sum, { url }) => sum + (isDataUrl(url) ? 0 : url.length), 0)
  if (linkChars > Math.max(limits.textBytes, LINK_CHARS))
    refuse('too_large', `This message's links have ${linkChars} characters, which is more than a text can have.`)
  const { attachments, contents } = detach(sent.map(({ bytes, ...attachment }) => attachment))
  const malformed = attachments.findIndex(({ url }) => isDataUrl(url))
  if (malformed >= 0)
    refuse(
      'invalid_input',
      `attachments[${malformed}].url: expected data:TYPE;base64,CONTENT with valid base64, or data:TYPE,TEXT`,
    )
  return {
    id,
    by,
    author: relayedFor(by, author),
    internal,
    text,
    attachments,
    contents,
    now,
    whileBusy,
    reportsTyping,
  }
}

function checkMessageSize(limits: Config['limits'], text: string, attachmentSizes: readonly number[]): void {
  const bytes = attachmentSizes.reduce((sum, size) => sum + size, checkTextSize(limits, text))
  if (bytes > limits.requestBytes)
    refuse('too_large', `A message can be ${limits.requestBytes} bytes at most, and this one is ${bytes}.`)
}

/** Gives the text's size in bytes, or refuses it. */
export function checkTextSize({ textBytes }: Config['limits'], text: string): number {
  const bytes = Buffer.byteLength(text)
  if (bytes > textBytes)
    refuse('too_large', `A text can be ${textBytes} bytes at most, and this one is ${bytes}. Send it in parts.`)
  return bytes
}

export const newSession = (env: Environment, fields: Partial<NewSession>): NewSession => ({
  ...fields,
  salt: randomId(env, 2),
  mode: fields.mode ?? env.config.mode,
})

/** A session that a participant opens is theirs. */
export const ownerFor = (opener: Person): NewSession['owner'] =>
  may(opener, 'create') ? undefined : { id: opener.id, name: opener.name }

/** Accepts a message once, however often it is sent. */
export async function send(
  session: Session,
  message: CheckedMessage,
  { sentMs, predatesRestore, ...origin }: Origin = {},
): Promise<Receipt> {
  const { env } = session
  const { id } = message
  let releaseReserved: (() => void) | undefined
  // The commit is awaited outside the line, so that a burst shares one.
  const decided = session.inOrder(async () => {
    const earlier = message.mayBeKnown ? await findMessage(session, id) : undefined
    if (earlier) return { earlier }
    const { by, author, internal, text, contents, now, whileBusy, reportsTyping } = message
    if (author !== undefined && (await namedOperator(env.store, author))) refuseName(author)
    const isForAgent = !internal && !session.head.takenOver
    if (isForAgent && env.stepSlots.waiting >= env.config.limits.waitingSteps && !isListeningForStop(session.head)) {
      refuse(
        'overloaded',
        'Too many turns are waiting for the agent, so this message was not accepted. Try again in a moment.',
      )
    }
    const attachments = message.attachments.some(isSentOn)
      ? await resolveAddresses(session, message)
      : message.attachments
    const asking = env.quotas.requireRoom(session.head, by, loadOf([{ text, attachments }]))
    if (asking) await asking
    const reserving = session.head.seq === 0 && env.quotas.reserveSession(by)
    if (reserving) releaseReserved = await reserving
    const windowMs = internal ? undefined : await adaptiveWindow(session, message, origin.channel)
    const ifNew = session.head.seq === 0 ? newSession(env, { ...origin, owner: ownerFor(by) }) : undefined
    const taking = !internal && author === undefined && takeAsNote(session, message, ifNew)
    const taken = taking ? await taking : undefined
    const { finding, basis } = internal ? NOT_SCREENED : screen(session, id, text)
    const command = {
      type: 'send',
      id,
      by,
      author,
      via: origin.channel?.name,
      internal,
      text,
      attachments,
      now,
      whileBusy,
      reportsTyping,
      sentMs,
      predatesRestore,
      windowMs,
      finding,
      basis,
      noteReply: taken?.reply,
      ifNew,
    } as const
    const survives = (events: readonly SessionEvent[]): boolean => !events.some((event) => brings(event, id))
    const records = taken && ((events: readonly SessionEvent[]) => (events.some(isNoteCommand) ? taken.records : []))
    return { committed: session.dispatch(command, { survives, contents, records }) }
  })
  try {
    const { committed, earlier } = await decided
    const events = (await committed) ?? []
    env.quotas.count(session.head, message.by, events)
    const received = earlier ?? events.find((event) => event.type === 'message_received')
    if (!received) throw new Error('A message was committed without its event.')
    if (earlier && !isSame(earlier, message, session))
      refuse('id_reused', `The id "${id}" belongs to a different message. Send this one with a new id.`)
    return { id, number: received.number, duplicate: earlier !== undefined }
  } finally {
    releaseReserved?.()
    session.screenings.delete(id)
  }
}

const isNoteCommand = (event: SessionEvent): boolean => event.type === 'message_received' && event.control === 'note'

function takeAsNote(
  session: Session,
  { text, by }: CheckedMessage,
  ifNew?: NewSession,
): Promise<TakenMessage | undefined> | undefined {
  const take = session.env.plugins.all.find(({ noteTaker }) => noteTaker)?.noteTaker?.(session.head, text)
  // An earlier command's records must be in the store before they are read.
  return (
    take &&
    Promise.resolve(session.commitPending()).then(() => {
      const state = ifNew
        ? { ...session.head, owner: ifNew.owner ?? null, channel: ifNew.channel ?? null }
        : session.head
      return take(state, asKnownIn(state, by))
    })
  )
}

const brings = (event: SessionEvent, id: string): boolean => event.type === 'message_received' && event.id === id

async function findMessage(session: Session, id: string): Promise<Received | undefined> {
  const { store } = session.env
  // The first copy may still be on its way to the store, and may yet fail to get there.
  if (session.uncommitted().some((event) => brings(event, id))) await session.dispatch({ type: 'tick' })
  const searchedSeq = session.committed.seq
  const seq = searchedSeq === 0 ? undefined : await store.findMessage(session.id, id)
  // Another process may have brought it meanwhile, and then no conflict would show that.
  if (seq === undefined)
    return store.cluster && session.committed.seq > searchedSeq ? findMessage(session, id) : undefined
  const [event] = await store.read(session.id, seq - 1, 1)
  return event?.type === 'message_received' ? event : undefined
}

/** Whether it claims to be content that the session has already. */
const isSentOn = ({ url, bytes }: Attachment): boolean => bytes === undefined && isOwnUrl(url)

/** Turns addresses from the session's view back into references. Nobody can send on what they may not read. */
async function resolveAddresses(
  { env, id, committed }: Session,
  { by, text, attachments }: CheckedMessage,
): Promise<Attachment[]> {
  const resolved = await Promise.all(
    attachments.map(async (attachment, index) => {
      if (!isSentOn(attachment)) return attachment
      const address = readAddress(id, attachment.url)
      const found = address && (await findAttachment(env.store, committed, address, by))
      if (found) return { ...attachment, url: found.url, bytes: found.bytes }
      return refuse(
        'invalid_input',
        `attachments[${index}].url: this session's view has no such address. Send the content as a data: URL.`,
      )
    }),
  )
  // A step gets all of it in memory, however short the addresses were.
  checkMessageSize(
    env.config.limits,
    text,
    resolved.map(({ url, bytes }) => bytes ?? url.length),
  )
  return resolved
}

/** Content is compared by its hash, so it may come again as a `data:` URL or as its address. */
function isSame(
  earlier: Received,
  { by, author, internal = false, text, attachments }: CheckedMessage,
  { head }: Session,
): boolean {
  const asJson = (list: Attachment[] = []): ReturnType<typeof toJson> =>
    toJson(detach(list).attachments.map(({ url, mediaType, name }) => [hashIn(url) ?? { url }, mediaType, name]))
  return (
    earlier.text === text &&
    earlier.author === (author ?? asKnownIn(head, by).name) &&
    (earlier.control === 'internal') === internal &&
    sameJson(asJson(earlier.attachments), asJson(attachments))
  )
}

const NOT_SCREENED: Pick<Incoming, 'finding' | 'basis'> = { finding: 'none' }

/** Asks the stop judge, if there is anything to stop. A slow one's finding is picked up after the commit. */
function screen(session: Session, id: string, text: string): Pick<Incoming, 'finding' | 'basis'> {
  const { judges, localStopJudge, rules, log, store } = session.env
  // Where other processes commit too, work may have begun that this copy has not heard of.
  const mayStop = isListeningForStop(session.head) || store.cluster !== undefined
  if (!mayStop || isStopPhrase(text, rules.stopPhrases)) return NOT_SCREENED
  try {
    const judgement = judges.stop(text)
    if (!isPromiseLike(judgement)) return readJudgement(judgement, STOP_FINDINGS)
    // Nobody awaits it if the runtime has another use for the message.
    judgement.then(undefined, () => {})
    session.screenings.set(id, judgement)
    return { finding: 'pending' }
  } catch (error) {
    log.warn({ sessionId: session.id, ...traceOf(error) }, 'The stop judge failed.')
    return { finding: localStopJudge(text), basis: `the judge failed: ${causeOf(error)}` }
  }
}
