import type { Command } from 'commander'
import type { IssueOptions, ParticipantOptions, TokenListOptions, TokenOptions } from '../remote/tokens.ts'
import { runLoaded } from './loaded.ts'
import { examples, withPersonOptions, withServerOptions } from './options.ts'

const load = (): Promise<typeof import('../remote/tokens.ts')> => import('../remote/tokens.ts')

const withIssueOptions = (command: Command): Command =>
  withServerOptions(
    command
      .option('--expires-in <duration>', 'how long it works, such as 12h or 30d (default: until it is revoked)')
      .option('--json', 'print { id, name, token }'),
  )

export function addTokens(program: Command): void {
  const tokens = program
    .command('tokens')
    .summary('issue, list and revoke tokens')
    .description('Manage the tokens of a running server. A new token is printed once, alone on standard output.')
    .addHelpText(
      'after',
      examples(
        'turnwise tokens add-operator annika --time-zone Europe/Berlin',
        'token=$(turnwise tokens add-participant ticket-42 Pat --create --expires-in 7d)',
        'turnwise tokens revoke 3f9c0b1d22e47a6c58d1e0b7',
        'turnwise tokens revoke - < leaked-token.txt',
      ),
    )

  withServerOptions(
    tokens
      .command('list')
      .description('list the tokens that work')
      .option('--session <id>', "only this session's participants")
      .option('--json', 'print a JSON array'),
  ).action((options: TokenListOptions) => runLoaded(options, load, ({ listTokens }) => listTokens(options)))

  withIssueOptions(withPersonOptions(tokens.command('add-operator')))
    .description('give a member of staff a token for every session')
    .argument('<name>', 'their name in the record')
    .action((name: string, options: IssueOptions) =>
      runLoaded(options, load, ({ addOperator }) => addOperator(name, options)),
    )

  withIssueOptions(withPersonOptions(tokens.command('add-participant')))
    .description('give somebody a token for one session')
    .argument('<session>', 'its id, from "turnwise sessions"')
    .argument('<name>', 'their name in the record')
    .option('--create', 'open the session, if there is none with that id')
    .action((sessionId: string, name: string, options: ParticipantOptions) =>
      runLoaded(options, load, ({ addParticipant }) => addParticipant(sessionId, name, options)),
    )

  withIssueOptions(tokens.command('add-asker'))
    .description('give a script a token that can only ask questions')
    .argument('<name>', 'who is asking')
    .action((name: string, options: IssueOptions) =>
      runLoaded(options, load, ({ addAsker }) => addAsker(name, options)),
    )

  withServerOptions(
    tokens
      .command('revoke')
      .description('end a token at once, on every server')
      .argument('<id>', 'its id, from "turnwise tokens list", or - to read the token itself from standard input')
      .option('--json', 'print what was revoked'),
  ).action((id: string, options: TokenOptions) =>
    runLoaded(options, load, ({ revokeToken }) => revokeToken(id, options)),
  )
}
