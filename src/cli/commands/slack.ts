import type { Command } from 'commander'
import type { ManifestOptions } from '../../channels/slack/manifest.ts'
import { examples } from './options.ts'

const NEW_APP_URL = 'https://api.slack.com/apps?new_app=1&manifest_json='

export function addSlack(program: Command): void {
  program
    .command('slack')
    .description('set up a Slack app')
    .command('manifest')
    .summary("print the app's manifest")
    .description('Print the manifest from which Slack makes the app, at https://api.slack.com/apps.')
    .option('--name <name>', 'what the app is called', 'Turnwise')
    .option('--command <command>', 'its slash command, which no other app should have', '/turnwise')
    .option('--url <url>', "the server's public address, for a webhook in place of Socket Mode")
    .option('--link', 'print an address that opens Slack with the manifest filled in')
    .addHelpText(
      'after',
      examples(
        'turnwise slack manifest --name Helper --link',
        'turnwise slack manifest --url https://agent.example.com',
      ),
    )
    .action(async (options: ManifestOptions & { link?: boolean }) => {
      const { manifestOf } = await import('../../channels/slack/manifest.ts')
      const manifest = manifestOf(options)
      console.log(
        options.link ? NEW_APP_URL + encodeURIComponent(JSON.stringify(manifest)) : JSON.stringify(manifest, null, 2),
      )
    })
}
