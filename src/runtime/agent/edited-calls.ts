import type { Present } from '../../core/actions/consent.ts'
import { isForbidden } from '../../core/actions/rulings.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import type { Call } from '../../core/events/actions.ts'
import type { Json, PersonInput } from '../../core/vocabulary.ts'
import type { Engine } from '../engine.ts'
import { entitled } from '../people/person.ts'
import type { CallContext } from './agent.ts'
import { callContextOf, presentOf, resolveCall } from './calls.ts'
import { toJson } from './output.ts'

/** A waiting action's call with an operator's arguments, as its tool checks and describes it. */
export async function editCall(
  engine: Engine,
  sessionId: string,
  actionId: string,
  args: unknown,
  by: PersonInput,
): Promise<Call | undefined> {
  entitled(by, 'edit_action')
  const state = await engine.use(sessionId, ({ committed }) => committed)
  const action = state.actions.find(({ id }) => id === actionId)
  const { env } = engine
  const invalid = (error: unknown): never => refuse('invalid_input', causeOf(error))
  const edited = await Promise.resolve(args)
    .then((given) => toJson(given) ?? null)
    .catch(invalid)
  // The core refuses these, and with the right reason.
  if (!action || action.permit) return { args: edited, description: '' }
  const context = callContextOf(state, action.startedBy)
  const read = async (given: Json, within: CallContext): Promise<Present> =>
    presentOf(env, action.tool, given, await resolveCall(env.agent, action.tool, given, within))
  // The gate of the edited call is read as it starts.
  const { gate: _, ...call } = await read(edited, context).catch(invalid)
  // The edited call's preview is made now, so it would hide a change to what the operator was looking at.
  const asShown = { ...context, earlierPreview: action.previewText }
  const present = await read(action.args, asShown).catch(() => undefined)
  if (present && !isForbidden(present) && present.preview?.text !== action.previewText) {
    await engine.dispatch(sessionId, {
      type: 'editor_found_change',
      actionId,
      present: { ...present, gate: action.gate },
    })
    refuse(
      'wrong_state',
      'What this action would do has changed since it was shown. Look at it again, and then edit it.',
    )
  }
  return { ...call, args: edited }
}
