import { type Command, InvalidArgumentError } from 'commander'
import type { CalendarFlags, ReplayFlags } from '../addenda.ts'

function share(text: string): number {
  const value = text.trim() === '' ? Number.NaN : Number(text)
  if (value >= 0 && value <= 1) return value
  throw new InvalidArgumentError('Expected a number from 0 to 1, such as 0.55.')
}

const shares = (text: string): number[] => text.split(',').map(share)

const withSharedOptions = (command: Command): Command =>
  command
    .option('--config <file>', 'the config file (default: turnwise.yaml, if there is one)')
    .option('--time-zone <zone>', "an IANA zone, in place of the config's")
    .option('--json', 'print JSON')

export function addAddenda(program: Command): void {
  const addenda = program.command('addenda').description('try addenda on recorded conversations and calendars')

  withSharedOptions(addenda.command('replay'))
    .description('write addenda for recorded conversations, with a model')
    .argument('<file>', 'one conversation a line: { id, turns: [{ at, role, text }] }')
    .option('--model <model>', "the model, as PROVIDER/NAME (default: the config's)")
    .option('--base-url <url>', "an OpenAI-compatible address, such as Ollama's")
    .option('--threshold <utility>', 'what a first addendum needs; the other two move with it', share)
    .option('--compare <utilities>', 'also run with each of these thresholds, such as 0.5,0.6,0.7', shares)
    .action(async (file: string, flags: ReplayFlags) => (await import('../addenda.ts')).printReplay(file, flags))

  withSharedOptions(addenda.command('calendar'))
    .description("list the 30 days of a calendar's events that addenda see")
    .argument('<file>', 'an ICS file or address')
    .option('--from <time>', 'an ISO date or time (default: now)')
    .action(async (file: string, flags: CalendarFlags) => (await import('../addenda.ts')).printCalendar(file, flags))
}
