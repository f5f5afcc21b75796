import { createInterface } from 'node:readline'
import {
  type Client,
  describePause,
  isUndelivered,
  restoredSessions,
  resumeRestored,
  type SessionView,
} from '../../client/index.ts'
import { refuse, TurnwiseError } from '../../core/errors.ts'
import { requireRight } from '../../core/people/rights.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { ServerFlags } from '../commands/options.ts'
import { plural } from '../terminal/layout.ts'
import { oneLine, tell } from '../terminal/printable.ts'
import { connect } from './connect.ts'

export interface ResumeOptions extends ServerFlags {
  restored?: boolean
  yes?: boolean
}

export async function pause(sessionIds: string[], options: ServerFlags): Promise<void> {
  const client = connect(options)
  await forEach(sessionIds, async (id) => {
    await client.pause(id)
    console.log(`Paused ${oneLine(id)}.`)
  })
}

export async function resume(sessionIds: string[], options: ResumeOptions): Promise<void> {
  if (Boolean(options.restored) === sessionIds.length > 0)
    refuse('invalid_input', 'Give either the ids of sessions, or --restored for all that a restore has paused.')
  const client = connect(options)
  const { person } = await client.info()
  if (options.restored) return resumeAllRestored(client, person, options)
  await forEach(sessionIds, async (id) => {
    const view = await client.view(id)
    await client.resume(id)
    console.log([`Resumed ${oneLine(id)}.`, ...doubtsAbout(view, person)].join('\n'))
  })
}

async function resumeAllRestored(client: Client, person: Person, { yes }: ResumeOptions): Promise<void> {
  requireRight(person, 'grant')
  const views = await restoredSessions(client)
  if (views.length === 0) return tell('No session is paused by a restore.')
  for (const view of views) {
    const heading = `${oneLine(view.id)}  ${oneLine(view.title ?? view.opening ?? '')}`.trimEnd()
    console.log([heading, ...doubtsAbout(view, person)].join('\n'))
  }
  if (!yes) await confirm(`Resume ${plural(views.length, 'session')}? The agent goes on from the backup. [y/N] `)
  let resumed = 0
  await forEach(
    views.map(({ id }) => id),
    async (id) => {
      if (await resumeRestored(client, id)) resumed++
    },
  )
  console.log(`Resumed ${plural(resumed, 'session')}.`)
}

/** What a restored session cannot know the outcome of. */
function doubtsAbout(view: SessionView, person: Person): string[] {
  if (view.paused?.reason !== 'restore') return []
  const actions = describePause(view, person)?.mayHaveRun ?? []
  const waiting = view.messages.filter(isUndelivered)
  return [
    ...actions.map(({ description }) => `  May have taken effect: ${oneLine(description)}`),
    ...(waiting.length > 0
      ? [`  May have been answered: ${waiting.map(({ number }) => `#${number}`).join(', ')}`]
      : []),
    ...(view.turns.at(-1)?.state === 'live' ? ['  Its turn may have gone further.'] : []),
  ]
}

async function confirm(question: string): Promise<void> {
  const { stdin, stderr } = process
  if (!stdin.isTTY) refuse('invalid_input', 'Nothing was resumed. Check what is listed, and then add --yes.')
  const lines = createInterface({ input: stdin, output: stderr })
  const answer = await new Promise<string>((resolve) =>
    lines.once('close', () => resolve('')).question(question, resolve),
  )
  lines.close()
  if (!/^y(es)?$/i.test(answer.trim())) refuse('invalid_input', 'Nothing was resumed.')
}

/** One session's refusal keeps no other from its turn. */
async function forEach(sessionIds: readonly string[], act: (id: string) => Promise<void>): Promise<void> {
  for (const id of new Set(sessionIds)) {
    try {
      await act(id)
    } catch (error) {
      if (!(error instanceof TurnwiseError) || error.code === 'unauthorized') throw error
      tell(`${oneLine(id)}: ${error.message}`)
      process.exitCode = 1
    }
  }
}
