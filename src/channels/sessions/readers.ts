import { timeZone as timeZoneSchema } from '../../config/fields.ts'
import { OPERATOR } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import type { Person, PersonInput } from '../../core/vocabulary.ts'
import { linkedPerson } from '../../runtime/people/accounts.ts'
import { toPerson } from '../../runtime/people/person.ts'
import { ANY_PARTICIPANT } from '../../view/audience/projection.ts'
import type { Channel } from '../channel.ts'
import type { ChannelsEnv } from '../env.ts'
import { threadKey } from '../records.ts'

export const isStaff = (person: Person): boolean => may(person, 'read_internal')

/** The account as its channel gives it. A zone that we don't know must not cost a message. */
export const accountOf = (by: PersonInput): Person =>
  toPerson(
    by.timeZone === undefined || timeZoneSchema.safeParse(by.timeZone).success ? by : { ...by, timeZone: undefined },
  )

const linkOf = ({ host }: ChannelsEnv, channel: Channel, by: PersonInput): Promise<Person | undefined> =>
  linkedPerson(host.store, { channel: channel.name, account: by.id ?? by.name })

export const isLinked = async (env: ChannelsEnv, channel: Channel, by: PersonInput): Promise<boolean> =>
  (await linkOf(env, channel, by)) !== undefined

/** Who is behind an account: the person that it is linked to, or else whoever the channel says. */
export async function personBehind(env: ChannelsEnv, channel: Channel, by: PersonInput): Promise<Person> {
  const stated = accountOf(by)
  const linked = await linkOf(env, channel, stated)
  const person = linked ?? { ...stated, id: (channel.idPrefix ?? '') + stated.id }
  const timeZone = (await env.timeZones.get(threadKey(channel.name, stated.id))) ?? person.timeZone ?? stated.timeZone
  return timeZone === undefined ? person : { ...person, timeZone }
}

/** Who reads a session's thread: the one person of a direct conversation, and otherwise any participant. */
export async function readerOfThread(env: ChannelsEnv, channel: Channel, thread: string): Promise<Person> {
  const conversation = await env.conversations.get(threadKey(channel.name, thread))
  // The link is looked up each time, so that unlinking an account takes effect before it next writes.
  if (conversation?.account) return personBehind(env, channel, conversation.account)
  return conversation?.confidential ? OPERATOR : ANY_PARTICIPANT
}

/** Who reads an address that may also be the operators' home, or the thread of a card there. */
export async function readerAt(env: ChannelsEnv, channel: Channel, to: string): Promise<Person> {
  const key = threadKey(channel.name, to)
  const isHome = to === channel.home || (await env.cardThreads.get(key)) !== undefined
  return isHome && !(await env.conversations.get(key)) ? OPERATOR : readerOfThread(env, channel, to)
}
