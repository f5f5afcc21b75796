import type { Command } from 'commander'
import type { AskOptions } from '../remote/ask.ts'
import { collect, examples, withServerOptions } from './options.ts'

const EXIT_CODES = `
Exit codes:
  0  answered      2  no answer in time      4  not the answer in --expect
  1  failed        3  withdrawn              130  interrupted; the question stays open`

export function addAsk(program: Command): void {
  const command = program
    .command('ask')
    .summary('ask a person a question, wait, and print the answer')
    .description(
      'Ask a person, who can answer in the console, in Google Chat or by file. Waits, and prints the answer.',
    )
    .argument('[question]', 'what to ask; leave it out to pick up a question by --key')
    .option('-o, --option <label>', 'a choice; give two to four, or none for a free answer', collect)
    .option('--context <text>', 'what the person needs to know in order to decide')
    .option('--expect <label>', 'exit with 0 only for this answer')
    .option('--timeout <duration>', 'stop waiting after this long; the question stays open')
    .option('--deadline <duration>', 'after this long the question counts as expired')
    .option('--key <key>', 'your name for the question; the same key picks it up again')
    .option('--withdraw', 'take back the question with this --key')
    .option('--as <name>', 'who is asking; each name has its own keys', 'script')
    .option('--json', 'print the question and its answer as JSON')
  withServerOptions(command)
    .addHelpText('after', EXIT_CODES)
    .addHelpText(
      'after',
      examples(
        'turnwise ask "Deploy now?" --option Yes --option No --expect Yes && ./deploy.sh',
        'name=$(turnwise ask "What should the release be called?")',
        'turnwise ask "Drop the old tables?" -o Drop -o Keep --key drop-v2 --timeout 10m',
        'turnwise ask --key drop-v2 --json',
      ),
    )
    .action(async (question: string | undefined, options: AskOptions) => {
      const [{ runClient }, { askAndWait }] = await Promise.all([
        import('../remote/run.ts'),
        import('../remote/ask.ts'),
      ])
      await runClient(options, async () => {
        process.exitCode = await askAndWait(question, options)
      })
    })
}
