import { refuse } from '../../core/errors.ts'
import type { ForkEvents } from '../../core/events/forks.ts'
import { everybodyIn } from '../../core/people.ts'
import { may } from '../../core/rights.ts'
import type { SessionState } from '../../core/state.ts'
import type { ResultState } from '../../core/vocabulary.ts'
import type { LogReader } from '../log-reader.ts'
import { capText } from '../output.ts'

const MOST_LISTED = 50
const LONGEST_LISTED = 200

interface Effect {
  description: string
  isGated: boolean
  runs: number
  state?: ResultState
}

/** What a session did from some turn on, which a fork from before that turn does not have in its log. */
export interface Later {
  /** The last event before that turn. */
  cutSeq: number
  effects: Effect[]
  /** The working folder as it was before anything later wrote to it. */
  checkpointId: string | undefined
  /** What earlier turns changed, where that was logged only after the cut. */
  earlierChanges: ForkEvents['files_changed'][]
}

export async function readLater(logs: LogReader, state: SessionState, fromTurn: number): Promise<Later> {
  const { turns } = state.counts
  if (fromTurn > turns) refuse('invalid_input', `beforeTurn: this session has no turn ${fromTurn}. It has ${turns}.`)
  const cutSeq = await seqBefore(logs, state, fromTurn)
  // A tool's own description may quote what participants must not learn, and the agent speaks to them.
  const isPrivate = everybodyIn(state).every((person) => may(person, 'read_internal'))
  const word = (call: { description: string; participantDescription?: string }): string =>
    capText(isPrivate ? call.description : (call.participantDescription ?? 'use a tool'), LONGEST_LISTED)
  const actions = new Map<string, Effect>()
  const earlierChanges: Later['earlierChanges'] = []
  const laterTurnIds = new Set<string>()
  let checkpointId: string | undefined
  for await (const piece of logs.forwards(state.id, cutSeq, state.seq)) {
    for (const event of piece) {
      if (event.type === 'turn_started') laterTurnIds.add(event.turnId)
      if (event.type === 'files_changed' && !laterTurnIds.has(event.turnId)) earlierChanges.push(event)
      if (event.type === 'checkpoint_taken') checkpointId ??= event.id
      if (event.type === 'action_proposed')
        actions.set(event.actionId, { description: word(event), isGated: event.gate !== 'none', runs: 0 })
      const action = 'actionId' in event ? actions.get(event.actionId) : undefined
      if (!action) continue
      if (event.type === 'action_passed' && event.edited) action.description = word(event.edited)
      else if (event.type === 'action_started') action.runs++
      else if (event.type === 'action_sent_back' && event.unstarted) action.runs--
      else if (event.type === 'action_settled') action.state = event.state
    }
  }
  return { cutSeq, checkpointId, earlierChanges, effects: [...actions.values()].filter(({ runs }) => runs > 0) }
}

async function seqBefore(logs: LogReader, { id, seq }: SessionState, turn: number): Promise<number> {
  for await (const piece of logs.backwards(id, seq, () => 1)) {
    const start = piece.find((event) => event.type === 'turn_started' && event.number === turn)
    if (start) return start.seq - 1
  }
  return refuse('not_found', 'This session has been deleted.')
}

/** What the agent of a fork is told. Where not all effects fit, those that had a gate are the ones that matter. */
export function remarkOn({ effects }: Later): string {
  const wentBack = 'A person went back to this point, and the conversation goes on from here in another way.'
  if (effects.length === 0) return wentBack
  const byWeight = effects.toSorted((a, b) => Number(a.isGated) - Number(b.isGated))
  const listed = new Set(byWeight.slice(-MOST_LISTED))
  const lines = effects
    .filter((effect) => listed.has(effect))
    .map(
      ({ description, state }) =>
        `${state === 'done' || state === 'failed' ? state : 'may have taken effect'}: ${JSON.stringify(description)}`,
    )
  const more = effects.length > MOST_LISTED ? [`And ${effects.length - MOST_LISTED} more.`] : []
  return [`${wentBack} These actions had run after it, and going back does not undo them:`, ...lines, ...more].join(
    '\n',
  )
}
