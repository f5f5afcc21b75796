import { hasEffects } from '../../core/actions/rulings.ts'
import { refuse } from '../../core/errors.ts'
import type { Effect, ForkEvents, LeftBehind } from '../../core/events/forks.ts'
import { everybodyIn } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import type { SessionState } from '../../core/state/index.ts'
import { capText } from '../agent/output.ts'
import type { Environment } from '../environment.ts'
import type { LogReader } from '../reading/log-reader.ts'

const MOST_LISTED = 50
const LONGEST_LISTED = 200

/** What a session did from some turn on, which a fork from before that turn does not have in its log. */
export interface Later {
  /** The last event before that turn. */
  cutSeq: number
  leftBehind: LeftBehind
  /** What earlier turns changed, where that was logged only after the cut. */
  earlierChanges: ForkEvents['files_changed'][]
}

export async function readLater({ logs, agent }: Environment, state: SessionState, fromTurn: number): Promise<Later> {
  const { turns } = state.counts
  if (fromTurn > turns) refuse('invalid_input', `beforeTurn: this session has no turn ${fromTurn}. It has ${turns}.`)
  const { cutSeq, untold } = await findCut(logs, state, fromTurn)
  // A tool's own description may quote what participants must not learn, and the agent speaks to them.
  const isInternal = everybodyIn(state).every((person) => may(person, 'read_internal'))
  const word = (call: { description: string; participantDescription?: string }): string =>
    capText(isInternal ? call.description : (call.participantDescription ?? 'use a tool'), LONGEST_LISTED)
  const calls = new Map<string, Effect & { runs: number }>()
  // If this is a fork itself, what it left behind is in the world too. A second fork at one turn includes the first's.
  const inherited = new Map<number, LeftBehind>(untold && [[fromTurn, untold]])
  const earlierChanges: Later['earlierChanges'] = []
  const laterTurnIds = new Set<string>()
  let checkpointId: LeftBehind['checkpointId']
  for await (const piece of logs.forwards(state.id, cutSeq, state.seq)) {
    for (const event of piece) {
      if (event.type === 'turn_started') laterTurnIds.add(event.turnId)
      if (event.type === 'files_changed' && !laterTurnIds.has(event.turnId)) earlierChanges.push(event)
      if (event.type === 'session_forked') inherited.set(event.from.beforeTurn, event.leftBehind)
      if (checkpointId === undefined) {
        if (event.type === 'checkpoint_taken') checkpointId = event.id
        else if (event.type === 'session_forked') checkpointId = event.leftBehind.checkpointId
        else if (event.type === 'files_restored') checkpointId = event.undoId
      }
      if (event.type === 'activity_reported' && event.activity.kind === 'tool') {
        const { id, title, state } = event.activity
        calls.set(`${event.stepId} ${id}`, {
          description: word({ description: title }),
          isInternal,
          isGated: false,
          state,
          runs: 1,
        })
      }
      if (event.type === 'action_proposed' && !agent.tools?.[event.tool]?.readOnly)
        calls.set(event.actionId, {
          description: word(event),
          isInternal,
          isGated: hasEffects(event),
          state: 'running',
          runs: 0,
        })
      const action = 'actionId' in event ? calls.get(event.actionId) : undefined
      if (!action) continue
      if (event.type === 'action_passed' && event.edited) action.description = word(event.edited)
      else if (event.type === 'action_started') action.runs++
      else if (event.type === 'action_sent_back' && event.unstarted) action.runs--
      else if (event.type === 'action_settled') action.state = event.state
    }
  }
  const own = [...calls.values()].flatMap(({ runs, ...effect }) => (runs > 0 ? effect : []))
  const all = [...[...inherited.values()].flatMap(({ effects }) => effects), ...own]
  const total = [...inherited.values()].reduce((sum, each) => sum + each.total, own.length)
  return { cutSeq, earlierChanges, leftBehind: { effects: weightiest(all), total, checkpointId } }
}

/** `untold` is from a fork at this very turn. Its agent was told only as the turn began, which is past the cut. */
async function findCut(
  logs: LogReader,
  { id, seq }: SessionState,
  turn: number,
): Promise<{ cutSeq: number; untold?: LeftBehind }> {
  let cutSeq: number | undefined
  for await (const piece of logs.backwards(id, seq, () => 1)) {
    for (const event of piece) {
      if (cutSeq === undefined) {
        if (event.type === 'turn_started' && event.number === turn) cutSeq = event.seq - 1
      } else if (event.type === 'session_forked') return { cutSeq, untold: event.leftBehind }
      else if (event.type === 'turn_started' || event.type === 'session_created') return { cutSeq }
    }
  }
  return refuse('not_found', 'This session has been deleted.')
}

/** Where not all fit, those that had a gate, or would have had one without a rule, are the ones that matter. */
function weightiest(effects: readonly Effect[]): Effect[] {
  const listed = new Set(effects.toSorted((a, b) => Number(a.isGated) - Number(b.isGated)).slice(-MOST_LISTED))
  return effects.filter((effect) => listed.has(effect))
}
