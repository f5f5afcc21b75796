import { refuse } from '../../core/errors.ts'
import { nameIn } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import type { SessionState } from '../../core/state/index.ts'
import { toMs } from '../../core/time.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { IncomingMessage } from '../channel.ts'
import { isRefusal } from '../channel-error.ts'
import type { ChannelsEnv } from '../env.ts'
import { type HeardCommands, keyOf, threadKey } from '../records.ts'
import type { Address } from '../sessions/conversations.ts'
import { predatesRestore } from '../sessions/restores.ts'
import { tell, withCommandsFor } from './explaining.ts'
import { answerTo, type PersonalCommand, readPersonalCommand } from './personal-commands.ts'

const COMMANDS_KEPT = 100

export type TypedCommand =
  | { type: 'take_over'; force: boolean }
  | { type: 'give_back' }
  | { type: 'pause' }
  | { type: 'resume' }
  | { type: 'send_on' }
  | { type: 'start_afresh' }
  | PersonalCommand

/** The hyphen is optional, since a service may not allow one in the name of a slash command. */
const NAMES = [
  ['give_back', /^\/give[-_]?back$/i],
  ['pause', /^\/pause$/i],
  ['resume', /^\/resume$/i],
  ['send_on', /^\/send[-_]?on$/i],
  ['start_afresh', /^\/new$/i],
] as const

/** A command outdates only those of its own topic, which are those that it can undo. */
const TOPICS: Record<TypedCommand['type'], string> = {
  take_over: '',
  give_back: '',
  pause: '\npause',
  resume: '\npause',
  send_on: '\nheld',
  start_afresh: '\nnew',
  reminders: '\nown',
  memory: '\nown',
  timezone: '\nown',
}

const isAboutFloor = ({ type }: TypedCommand): boolean => type === 'take_over' || type === 'give_back'

/** From somebody who can never take over, the commands for that are ordinary words. */
export function readCommand(text: string, by: Person): TypedCommand | undefined {
  const personal = readPersonalCommand(text)
  if (personal) return personal
  const [isTakeOver, force] = /^\/take[-_]?over(\s+force)?$/i.exec(text.trim()) ?? []
  const [type] = NAMES.find(([, name]) => name.test(text.trim())) ?? []
  const command: TypedCommand | undefined = isTakeOver
    ? { type: 'take_over', force: force !== undefined }
    : type && { type }
  return command && (!isAboutFloor(command) || may(by, 'take_over')) ? command : undefined
}

/** Whether this was written before the thread was last taken over or given back, and is heard only now. */
export async function predatesCommand(
  env: ChannelsEnv,
  { channel, thread }: Address,
  sentMs?: number,
): Promise<boolean> {
  return isBefore(sentMs, await env.commands.get(threadKey(channel, thread)))
}

const isBefore = (sentMs: number | undefined, heard: HeardCommands | undefined): boolean =>
  sentMs !== undefined && sentMs < (heard?.sentMs ?? 0)

/** Carries out a command once. One that was refused is spent too, or a later reading of the thread would obey it. */
export async function obey(
  env: ChannelsEnv,
  address: Address,
  sessionId: string,
  message: IncomingMessage,
  command: TypedCommand & { by: Person },
): Promise<void> {
  const { id, sentMs } = message
  const key = threadKey(address.channel, address.thread) + TOPICS[command.type]
  const heard = await env.commands.get(key)
  const { messageIds = [] } = heard ?? {}
  if (messageIds.includes(id) || (!('rest' in command) && isBefore(sentMs, heard))) return
  const spend = (latestMs: number | undefined): Promise<void> =>
    env.commands.put(key, { messageIds: [...messageIds, id].slice(-COMMANDS_KEPT), sentMs: latestMs }, sessionId)
  try {
    const state = await env.host.state(sessionId)
    // Whoever wrote it knew nothing of the restore, and even a take-over would end that pause.
    if (state && predatesRestore(env, sentMs)) await env.host.dispatch(sessionId, { type: 'lost_input_found' })
    else if ('rest' in command) {
      const answer = await answerTo(env, command, { channel: address.channel, message, by: command.by, state })
      await tell(env, env.channel(address.channel), { id, to: address.thread }, answer)
    } else if (command.type === 'start_afresh') await startAfresh(env, address, state, message, command.by)
    else await carryOut(env, state ?? refuse('not_found', env.sentences.noConversation), command, sentMs)
  } catch (error) {
    // Somebody who has no right to a command must not outdate that of somebody who has.
    if (isRefusal(error)) await spend(isAboutFloor(command) ? sentMs : heard?.sentMs)
    throw error
  }
  await spend(sentMs)
}

async function carryOut(
  env: ChannelsEnv,
  state: SessionState,
  command: Exclude<TypedCommand, { type: 'start_afresh' } | PersonalCommand> & { by: Person },
  sentMs?: number,
): Promise<void> {
  const { host } = env
  const { id, paused } = state
  if (command.type === 'send_on') await sendLatestOn(env, state, command.by)
  else {
    const isForEarlierPause = paused && paused.reason !== 'person' && sentMs !== undefined && sentMs < toMs(paused.at)
    if (command.type !== 'resume' || !isForEarlierPause) await host.dispatch(id, command)
  }
}

/** Only what the latest stop held: an older message may long have been given up. */
async function sendLatestOn(env: ChannelsEnv, state: SessionState, by: Person): Promise<void> {
  const own = state.held.findLast(({ message }) => message.author === nameIn(state, by))
  const latest = own ?? (may(by, 'amend') ? state.held.at(-1) : undefined)
  await sendOn(env, state, latest?.seq ?? refuse('wrong_state', env.sentences.nothingHeld), by)
}

/** A session in which nothing has been said is fresh already. */
async function startAfresh(
  env: ChannelsEnv,
  { channel, thread }: Address,
  state: SessionState | undefined,
  message: IncomingMessage,
  by: Person,
): Promise<void> {
  const { host, sentences } = env
  if (message.direct === undefined) refuse('wrong_state', sentences.afreshOnlyDirect)
  if (state && state.counts.messages > 0) {
    const successorId = `${channel}-${keyOf(state.id, state.salt).slice(0, 16)}`
    await host.dispatch(state.id, { type: 'start_afresh', by, successorId })
    // The session has its successor's id now, so this only opens that one, with the same settings.
    await host.runtime.restart(state.id)
  }
  await tell(
    env,
    env.channel(channel),
    { id: message.id, to: thread },
    withCommandsFor(message, sentences.startedAfresh),
  )
}

/** Releases what the event `seq` held: this person's own messages, or if there are none, the others' if they may. */
export async function sendOn({ host }: ChannelsEnv, state: SessionState, seq: number, by: Person): Promise<void> {
  const held = state.held.filter((each) => each.seq === seq).map(({ message }) => message)
  const own = held.filter(({ author }) => author === nameIn(state, by))
  for (const [first, ...rest] of Map.groupBy(own.length > 0 ? own : held, ({ author }) => author).values()) {
    const alongWith = rest.map(({ id }) => id)
    if (first) await host.dispatch(state.id, { type: 'release', by, messageId: first.id, alongWith })
  }
}
