import { type Command, Option } from 'commander'
import { ROLES } from '../../core/vocabulary.ts'
import type { LinkOptions } from '../remote/accounts.ts'
import { runLoaded } from './loaded.ts'
import { examples, type ServerFlags, withPersonOptions, withServerOptions } from './options.ts'

const load = (): Promise<typeof import('../remote/accounts.ts')> => import('../remote/accounts.ts')

const withAccount = (command: Command): Command =>
  command
    .argument('<channel>', 'its name, such as google-chat')
    .argument('<account>', "the chat service's own id for them, such as users/123")

export function addAccounts(program: Command): void {
  const accounts = program
    .command('accounts')
    .summary('say whose a chat account is')
    .description("Link chat accounts to people. What a linked account says or presses is that person's.")
    .addHelpText(
      'after',
      examples(
        'turnwise accounts link google-chat users/123 annika',
        'turnwise accounts link google-chat users/456 Pat --role participant --person-id customer-7',
      ),
    )

  withServerOptions(
    accounts.command('list').description('list the linked accounts').option('--json', 'print a JSON array'),
  ).action((options: LinkOptions) => runLoaded(options, load, ({ listLinks }) => listLinks(options)))

  withServerOptions(
    withPersonOptions(withAccount(accounts.command('link')))
      .description('link an account to a person')
      .argument('<name>', 'their name in the record')
      .addOption(new Option('--role <role>', 'needed unless an operator of that name has a token').choices(ROLES))
      .option('--json', 'print the link'),
  ).action((channel: string, account: string, name: string, options: LinkOptions) =>
    runLoaded(options, load, ({ link }) => link({ channel, account }, name, options)),
  )

  withServerOptions(withAccount(accounts.command('unlink')).description('end a link')).action(
    (channel: string, account: string, options: ServerFlags) =>
      runLoaded(options, load, ({ unlink }) => unlink({ channel, account }, options)),
  )
}
