import type { Command } from 'commander'
import type { ResumeOptions } from '../remote/pausing.ts'
import { runLoaded } from './loaded.ts'
import { examples, type ServerFlags, withServerOptions } from './options.ts'

const load = (): Promise<typeof import('../remote/pausing.ts')> => import('../remote/pausing.ts')

export function addPause(program: Command): void {
  const command = program
    .command('pause')
    .summary('pause sessions')
    .description('Let what is running finish, and start nothing more until "turnwise resume". Messages are kept.')
    .argument('<session...>', 'their ids, from "turnwise sessions"')
  withServerOptions(command)
    .addHelpText('after', examples('turnwise pause retest-42'))
    .action((ids: string[], options: ServerFlags) => runLoaded(options, load, ({ pause }) => pause(ids, options)))
}

export function addResume(program: Command): void {
  const command = program
    .command('resume')
    .summary('resume paused sessions')
    .description('End a pause. If steps or a budget had run out, this grants as much again.')
    .argument('[session...]', 'their ids, from "turnwise sessions --status paused"')
    .option('--restored', 'all that a restore has paused, after listing what may have taken effect')
    .option('-y, --yes', 'with --restored, do not ask first')
  withServerOptions(command)
    .addHelpText('after', examples('turnwise resume retest-42', 'turnwise resume --restored'))
    .action((ids: string[], options: ResumeOptions) => runLoaded(options, load, ({ resume }) => resume(ids, options)))
}
