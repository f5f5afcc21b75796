import { timeZone } from '../../config/fields.ts'
import { refuse } from '../../core/errors.ts'
import { fill } from '../../core/language/sentences.ts'
import { nameIn } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import { describeWhen } from '../../view/wording/wakes.ts'
import type { IncomingMessage } from '../channel.ts'
import type { ChannelsEnv } from '../env.ts'
import { keyOf, threadKey } from '../records.ts'
import { withCommandsFor } from './explaining.ts'

// The commands by which somebody looks after their own reminders, memory and time zone.

const REF_CHARS = 4

export interface PersonalCommand {
  type: 'reminders' | 'memory' | 'timezone'
  /** What follows its name. */
  rest: string
}

export interface Asker {
  channel: string
  message: IncomingMessage
  by: Person
  state: SessionState | undefined
}

export function readPersonalCommand(text: string): PersonalCommand | undefined {
  const [, name, rest = ''] = /^\/(reminders|memory|timezone)(?:\s+(\S.*))?$/is.exec(text.trim()) ?? []
  return name ? { type: name.toLowerCase() as PersonalCommand['type'], rest } : undefined
}

/** Carries it out, and gives the answer. */
export function answerTo(env: ChannelsEnv, { type, rest }: PersonalCommand, asker: Asker): Promise<string> {
  return { reminders, memory, timezone }[type](env, rest, asker)
}

/** A place in a list would name another item once one has gone, so people type this instead. */
const refOf = ({ id }: { id: string }): string => keyOf(id).slice(0, REF_CHARS)

function pick<Item extends { id: string }>({ sentences }: ChannelsEnv, items: readonly Item[], ref: string): Item {
  const [item, another] = items.filter((each) => refOf(each) === ref.toLowerCase())
  return item && !another ? item : refuse('not_found', sentences.noSuchRef)
}

async function reminders(env: ChannelsEnv, rest: string, { message, by, state }: Asker): Promise<string> {
  const { host, sentences } = env
  const name = state && nameIn(state, by)
  // Others read the answer in a group, so there it has only the reminders that were asked for in it.
  const own = (state?.wakes.pending ?? []).filter(
    (wake) => wake.reminder && wake.for === name && (message.direct !== undefined || wake.by === undefined),
  )
  const [, ref] = /^cancel\s+(\w+)$/i.exec(rest) ?? []
  if (state && ref) {
    const { id, note } = pick(env, own, ref)
    await host.runtime.cancelWake(state.id, id, by)
    return fill(sentences.reminderCancelled, { note })
  }
  if (own.length === 0) return sentences.noReminders
  const zone = by.timeZone ?? host.config.timeZone
  const lines = own.map((wake) => `${refOf(wake)} · ${describeWhen(wake, zone)} · ${wake.note}`)
  return [...lines, '', withCommandsFor(message, sentences.remindersHelp)].join('\n')
}

async function memory(env: ChannelsEnv, rest: string, { message, by }: Asker): Promise<string> {
  const { host, sentences } = env
  if (message.direct === undefined) refuse('wrong_state', sentences.memoryOnlyDirect)
  const memories = await host.runtime.memories(by)
  const [, forgotten] = /^forget\s+(\w+)$/i.exec(rest) ?? []
  const [, corrected, text = ''] = /^correct\s+(\w+)\s+(.+)$/is.exec(rest) ?? []
  if (forgotten) await host.runtime.eraseMemory(pick(env, memories, forgotten).id, by)
  if (corrected) await host.runtime.correctMemory(pick(env, memories, corrected).id, { text }, by)
  if (forgotten || corrected) return forgotten ? sentences.memoryErased : sentences.memoryCorrected
  if (memories.length === 0) return sentences.noMemories
  const lines = memories.map((each) => `${refOf(each)} · ${each.text}`)
  return [...lines, '', withCommandsFor(message, sentences.memoryHelp)].join('\n')
}

async function timezone(
  { host, sentences, timeZones }: ChannelsEnv,
  rest: string,
  { channel, message, by }: Asker,
): Promise<string> {
  if (rest === '')
    return fill(withCommandsFor(message, sentences.timeZoneHelp), { zone: by.timeZone ?? host.config.timeZone })
  const typed = rest.replaceAll(' ', '_')
  if (!timeZone.safeParse(typed).success) refuse('invalid_input', sentences.noSuchTimeZone)
  const zone = new Intl.DateTimeFormat('en', { timeZone: typed }).resolvedOptions().timeZone
  await timeZones.put(threadKey(channel, message.by.id ?? message.by.name), zone)
  return fill(sentences.timeZoneSet, { zone })
}
