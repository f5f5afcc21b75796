import type { Client } from '../../client/index.ts'
import { refuse } from '../../core/errors.ts'
import type { Role } from '../../core/vocabulary.ts'
import type { Account } from '../../runtime/people/accounts.ts'
import type { PersonOptions, ServerFlags } from '../commands/options.ts'
import { table } from '../terminal/layout.ts'
import { jsonLine, oneLine, tell } from '../terminal/printable.ts'
import { styleFor } from '../terminal/style.ts'
import { connect } from './connect.ts'

export interface LinkOptions extends ServerFlags, PersonOptions {
  role?: Role
  json?: boolean
}

export async function listLinks(options: LinkOptions): Promise<void> {
  const links = await connect(options).links()
  const heads = ['CHANNEL', 'ACCOUNT', 'NAME', 'ROLE', 'PERSON ID', 'TIME ZONE'].map(styleFor(process.stdout).dim)
  const rows = links.map(({ channel, account, person: { name, role, id, timeZone = '' } }) =>
    [channel, account, name, role, id, timeZone].map(oneLine),
  )
  if (options.json) process.stdout.write(jsonLine(links))
  else if (links.length === 0) tell('No account is linked.')
  else console.log(table([heads, ...rows]).join('\n'))
}

export async function link(account: Account, name: string, options: LinkOptions): Promise<void> {
  const client = connect(options)
  const { personId: id, timeZone, role = await roleOf(client, name) } = options
  const linked = await client.link(account, { id, name, role, timeZone })
  if (options.json) process.stdout.write(jsonLine(linked))
  tell(`${account.account} on ${account.channel} now speaks as ${linked.person.name} (${role}).`)
}

/** A misspelt name must not make an operator. */
async function roleOf(client: Client, name: string): Promise<Role> {
  if ((await client.operators()).some((operator) => operator.name === name)) return 'operator'
  return refuse(
    'invalid_input',
    `No operator named "${name}" has a token. Check the name, or add --role operator or --role participant.`,
  )
}

export async function unlink(account: Account, options: ServerFlags): Promise<void> {
  await connect(options).unlink(account)
  tell(`${account.account} on ${account.channel} is no longer linked.`)
}
