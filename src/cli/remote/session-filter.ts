import type { Client } from '../../client/index.ts'
import { refuse } from '../../core/errors.ts'
import { may, requireRight } from '../../core/people/rights.ts'
import type { Person, Status } from '../../core/vocabulary.ts'
import type { ListInput } from '../../runtime/inputs.ts'

/** Stands for whoever gives the command. */
export const ME = 'me'

export interface FilterOptions {
  needsYou?: boolean
  status?: Status
  search?: string
  owner?: string
  assignee?: string
  unassigned?: boolean
  metadata?: string[]
}

export async function filterOf(options: FilterOptions, client: Client, me: Person): Promise<ListInput> {
  const { needsYou, status, search, unassigned } = options
  for (const name of ['needsYou', 'assignee', 'unassigned', 'metadata'] as const) {
    if (options[name] !== undefined && !may(me, 'read_internal'))
      refuse('forbidden', `Only an operator can filter by --${name === 'needsYou' ? 'needs-you' : name}.`)
  }
  const owner = options.owner === ME ? me.id : options.owner
  if (owner !== undefined) requireRight(me, 'list', owner === me.id)
  const assignee = unassigned ? null : options.assignee && (await operatorId(options.assignee, client, me))
  return { needsYou, status, search, owner, assignee, metadata: options.metadata && readPairs(options.metadata) }
}

/** Staff whom an application signs in are on no list, so what names nobody is taken as an id. */
async function operatorId(given: string, client: Client, me: Person): Promise<string> {
  return given === ME ? me.id : (findPerson(await client.operators(), given)?.id ?? given)
}

export const findPerson = (people: readonly Person[], nameOrId: string): Person | undefined =>
  people.find(({ name }) => name === nameOrId) ?? people.find(({ id }) => id === nameOrId)

function readPairs(pairs: readonly string[]): Record<string, string> {
  const wanted = new Map<string, string>()
  for (const pair of pairs) {
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? []
    if (key === undefined) refuse('invalid_input', `--metadata: expected KEY=VALUE, not "${pair}".`)
    if (wanted.has(key)) refuse('invalid_input', `--metadata: "${key}" is given twice, and has only one value.`)
    wanted.set(key, value)
  }
  return Object.fromEntries(wanted)
}
