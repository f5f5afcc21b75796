import { createInterface } from 'node:readline'
import { type Client, createClient } from '../../client/index.ts'
import { hasCode, refuse } from '../../core/errors.ts'
import { OPERATOR } from '../../core/people/people.ts'
import type { TokenInput } from '../../runtime/people/issuing.ts'
import type { IssuedToken, TokenInfo } from '../../runtime/people/tokens.ts'
import type { PersonOptions, ServerFlags } from '../commands/options.ts'
import { plural, roughly, table } from '../terminal/layout.ts'
import { jsonLine, oneLine, tell } from '../terminal/printable.ts'
import { styleFor } from '../terminal/style.ts'
import { requireServer } from './address.ts'
import { connect, consoleLink } from './connect.ts'

const FROM_INPUT = '-'

const AFTER_FIRST_OPERATOR = `Tokens that begin with "tw1." ended with it. All others still work.
Nobody can add an operator or link an account until the server starts with a new token:
  If it keeps its token in the data folder, restart it, and it makes one.
  If it has TURNWISE_TOKEN, set that to a new secret, and restart it.`

export interface TokenOptions extends ServerFlags {
  json?: boolean
}

export interface TokenListOptions extends TokenOptions {
  session?: string
}

export interface IssueOptions extends TokenOptions, PersonOptions {
  expiresIn?: string
}

export interface ParticipantOptions extends IssueOptions {
  create?: boolean
}

export async function listTokens(options: TokenListOptions): Promise<void> {
  const client = connect(options)
  const tokens = await client.tokens({ sessionId: options.session })
  if (options.json) process.stdout.write(jsonLine(tokens))
  else if (tokens.length === 0) tell('No tokens found.')
  else console.log(tokenTable(tokens, (await client.info()).tokenId, client.now()).join('\n'))
}

function tokenTable(tokens: readonly TokenInfo[], ownId: string | undefined, nowMs: number): string[] {
  const rows = tokens.map(({ id, kind, name, personId, sessionId = '', createdAt, issuedBy, expiresAt }) => [
    id,
    kind,
    personId === name ? name : `${name} (${personId})`,
    sessionId,
    createdAt ? `${roughly(nowMs - Date.parse(createdAt))} ago by ${issuedBy}` : '',
    expiresAt ? `in ${roughly(Date.parse(expiresAt) - nowMs)}` : 'never',
    id === ownId ? '← in use here' : '',
  ])
  const heads = ['ID', 'KIND', 'NAME', 'SESSION', 'ISSUED', 'EXPIRES'].map(styleFor(process.stdout).dim)
  return table([heads, ...rows.map((row) => row.map(oneLine))])
}

const inputOf = (name: string, { expiresIn, personId, timeZone }: IssueOptions): TokenInput => ({
  name,
  expiresIn,
  personId,
  timeZone,
})

const signIn = (options: ServerFlags, token: string): string =>
  `This link signs in to the console with it:\n\n  ${consoleLink(requireServer(options).url, token)}\n`

export async function addOperator(name: string, options: IssueOptions): Promise<void> {
  const issued = await connect(options).createOperator(inputOf(name, options))
  handOut(issued, `It opens every session. ${signIn(options, issued.token)}`, options)
}

export async function addParticipant(sessionId: string, name: string, options: ParticipantOptions): Promise<void> {
  const client = connect(options)
  if (options.create)
    await client.create({ id: sessionId }).catch((error: unknown) => {
      if (!hasCode(error, 'already_exists')) throw error
    })
  const issued = await client.createToken(sessionId, inputOf(name, options)).catch((error: unknown) => {
    if (!hasCode(error, 'not_found') || options.create) throw error
    return refuse(
      'not_found',
      `There is no session "${sessionId}". Add --create to open it, or see "turnwise sessions".`,
    )
  })
  handOut(issued, `It opens only the session ${sessionId}. ${signIn(options, issued.token)}`, options)
}

export async function addAsker(name: string, options: IssueOptions): Promise<void> {
  const issued = await connect(options).createAsker({ name, expiresIn: options.expiresIn })
  handOut(issued, 'It can only ask questions. Give it to the script as TURNWISE_TOKEN.', options)
}

function handOut(issued: IssuedToken, use: string, { json }: TokenOptions): void {
  process.stdout.write(json ? jsonLine(issued) : `${issued.token}\n`)
  tell(`\nThat is the token of ${issued.name}. Pass it on privately: it cannot be shown again.`)
  tell(`${use}\nTo end it: turnwise tokens revoke ${issued.id}`)
}

export async function revokeToken(given: string, options: TokenOptions): Promise<void> {
  const client = connect(options)
  const id = given === FROM_INPUT ? await idOfTokenInInput(options) : given
  // Only a listed id goes into a URL, so that a token that is given here by mistake reaches no log.
  const tokens = await client.tokens()
  const token =
    tokens.find((each) => each.id === id) ??
    refuse(
      'not_found',
      'No working token has that id: see "turnwise tokens list". If you have only the token itself, pass it to "turnwise tokens revoke -" on standard input.',
    )
  // It is asked first, because the token may be the one that is asking.
  const remaining = id === OPERATOR.id ? [AFTER_FIRST_OPERATOR] : await otherWaysIn(client, token, tokens)
  await client.revokeToken(token.id)
  if (options.json) process.stdout.write(jsonLine(token))
  const whose = id === OPERATOR.id ? "the first operator's token" : `the token of ${token.name} (${token.kind})`
  tell([`Revoked ${whose}.`, ...remaining].join('\n'))
}

async function otherWaysIn(client: Client, revoked: TokenInfo, tokens: readonly TokenInfo[]): Promise<string[]> {
  const { id, kind, name, personId, sessionId } = revoked
  const others = tokens.filter(
    (each) => each.id !== id && each.kind === kind && each.personId === personId && each.sessionId === sessionId,
  )
  const links = (await client.links()).filter(({ person }) => person.id === personId && person.role === kind)
  const issued = kind === 'operator' ? tokens.filter(({ issuedBy }) => issuedBy === name) : []
  return [
    issued.length > 0 &&
      `${name} issued ${plural(issued.length, 'token')} that can still be used: see "turnwise tokens list".`,
    others.length > 0 && `${name} still has ${plural(others.length, 'other token')}: see "turnwise tokens list".`,
    links.length > 0 && `${name} still has ${plural(links.length, 'linked account')}: see "turnwise accounts list".`,
  ].filter((line) => line !== false)
}

/** The server is asked, and not the token's hash: that also lists a signed token which has never been used. */
async function idOfTokenInInput(options: ServerFlags): Promise<string | undefined> {
  const line = await readSecretLine()
  const token = new URLSearchParams(URL.parse(line)?.hash.slice(1)).get('token') ?? line
  if (!/^[!-~]+$/.test(token)) refuse('invalid_input', 'Expected a token, or a console link, on standard input.')
  try {
    return (await createClient({ url: requireServer(options).url, token }).info()).tokenId
  } catch (error) {
    if (!hasCode(error, 'unauthorized')) throw error
    return refuse(
      'not_found',
      'Nothing was revoked: that token does not work on this server. It may have ended already.',
    )
  }
}

/** Without an output, a terminal shows nothing of what is typed. */
async function readSecretLine(): Promise<string> {
  const { stdin } = process
  const lines = createInterface({ input: stdin, terminal: stdin.isTTY })
  if (stdin.isTTY) tell('Paste the token and press Enter. It is not shown.')
  try {
    for await (const line of lines) if (line.trim() !== '') return line.trim()
    return ''
  } finally {
    lines.close()
    stdin.destroy()
  }
}
