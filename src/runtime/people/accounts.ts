import { z } from 'zod'
import { refuse, storeFailed } from '../../core/errors.ts'
import type { Person, PersonInput } from '../../core/vocabulary.ts'
import { asJson, type Store } from '../../stores/store.ts'
import { identifier, parseInput } from '../inputs.ts'
import { toPerson } from './person.ts'

const ACCOUNTS = 'accounts'

const accountInput = z.object({ channel: identifier, account: identifier })

/** Somebody's account in a chat service, by the channel's name and the service's own id for them. */
export type Account = z.input<typeof accountInput>

/** Whatever comes from that account is this person's, with their name, role and time zone. */
export interface Link extends Account {
  person: Person
}

const keyOf = ({ channel, account }: Account): string => JSON.stringify([channel, account])

async function read(store: Store, account?: Account): Promise<Link[]> {
  const records = await store.records(ACCOUNTS, account && keyOf(account)).catch(storeFailed)
  return records.map(({ value }) => value as unknown as Link)
}

export const listLinks = (store: Store): Promise<Link[]> => read(store)

export const linkedPerson = async (store: Store, account: Account): Promise<Person | undefined> =>
  (await read(store, account))[0]?.person

/** A named operator's name is enough to say who is meant. */
export async function link(store: Store, given: Account, input: PersonInput): Promise<Link> {
  const account = parseInput(accountInput, given)
  const stated = toPerson(input)
  const known = stated.role === 'operator' ? await namedOperator(store, stated.name) : undefined
  const person = known && input.id === undefined ? { ...known, ...stated, id: known.id } : stated
  if (known && known.id !== person.id)
    refuse('already_exists', `The name "${known.name}" belongs to the operator with the id "${known.id}".`)
  const linked = { ...account, person }
  await store.putRecords([{ space: ACCOUNTS, key: keyOf(account), value: asJson(linked) }]).catch(storeFailed)
  return linked
}

export async function unlink(store: Store, given: Account): Promise<void> {
  const account = parseInput(accountInput, given)
  if (!(await linkedPerson(store, account))) refuse('not_found', 'That account is not linked to anybody.')
  await store.putRecords([{ space: ACCOUNTS, key: keyOf(account), value: null }]).catch(storeFailed)
}

/** By name. An entry outlasts its tokens, so that a name in the record never comes to mean somebody else. */
export const NAMED_OPERATORS = 'operators'

export async function namedOperator(store: Store, name: string): Promise<Person | undefined> {
  const [record] = await store.records(NAMED_OPERATORS, name).catch(storeFailed)
  return record?.value as Person | undefined
}
