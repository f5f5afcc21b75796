import { causeOf, refuse } from '../core/errors.ts'
import type { Call } from '../core/events/actions.ts'
import type { PersonInput } from '../core/vocabulary.ts'
import { callContextOf, describeCall } from './calls.ts'
import type { Engine } from './engine.ts'
import { toJson } from './output.ts'
import { entitled } from './people/person.ts'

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
  const { agent } = engine.env
  const invalid = (error: unknown): never => refuse('invalid_input', causeOf(error))
  const edited = await Promise.resolve(args)
    .then((given) => toJson(given) ?? null)
    .catch(invalid)
  // The core refuses these, and with the right reason.
  if (!action || action.permit) return { args: edited, description: '' }
  const context = callContextOf(state, action.startedBy)
  const call = await describeCall(agent, action.tool, edited, context).catch(invalid)
  // The edited call's preview is made now, so it would hide a change to what the operator was looking at.
  const asShown = { ...context, earlierPreview: action.previewText }
  const present = await describeCall(agent, action.tool, action.args, asShown).catch(() => undefined)
  if (present && present.preview?.text !== action.previewText) {
    const { args: _, ...described } = present
    await engine.dispatch(sessionId, {
      type: 'editor_found_change',
      actionId,
      present: { ...described, gate: action.gate },
    })
    refuse(
      'wrong_state',
      'What this action would do has changed since it was shown. Look at it again, and then edit it.',
    )
  }
  return call
}
