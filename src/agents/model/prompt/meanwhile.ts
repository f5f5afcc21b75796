import { isDeepStrictEqual } from 'node:util'
import type { Step } from '../../../runtime/agent/agent.ts'
import { capText } from '../../../runtime/agent/output.ts'
import type { HistoryAction, HistoryEntry } from '../../../view/history.ts'
import { inert } from '../../adapters/remarks.ts'
import { isParticipantsCall } from '../../audience.ts'
import type { ModelCall } from '../requests/request.ts'
import { WITHDRAW } from '../tools/own-tools.ts'
import { resultOf } from './results.ts'
import { capTokens } from './shortening.ts'

// While a call waits for an operator, the participant talks on, so the call ends up far above the end of the prompt.
// What holds for it now is said again at the end, which leaves the start as it was.

const LONGEST_ARGUMENTS = 300

const WAITING = '[These calls of yours are still with operators. They have not run, so do not say that they are done:]'

const WHILE_WAITING = `[To leave one waiting, only answer in words. A call of the same tool with other arguments replaces it. To add a call and keep it too, repeat it in the same reply. To take it back, use ${WITHDRAW}.]`

export const ALREADY_WAITING =
  'Nothing was added: that same call is already with operators. Answer the participant in words.'

const printedCall = ({ tool, args }: Pick<HistoryAction, 'tool' | 'args'>): string =>
  `${tool} with ${inert(capText(JSON.stringify(args), LONGEST_ARGUMENTS).replaceAll('\n', ' '))}`

export const isCallWaiting = ({ waiting }: Step, call: ModelCall): boolean =>
  waiting.some(({ tool, args }) => tool === call.tool && isDeepStrictEqual(args, call.args))

/** The end of a step's prompt: the results that came late, within so many tokens, and the calls that still wait. */
export function meanwhileRemark(
  step: Step,
  history: readonly HistoryEntry[],
  { mostTokens, hasActions }: { mostTokens: number; hasActions: boolean },
): string {
  if (!isParticipantsCall(step)) return ''
  const late = lateResults(step, history)
  const lines = late.flatMap((action) => [
    `[Your earlier call of ${printedCall(action)} has now been settled. The result:]`,
    capTokens(resultOf(action, step.people).value, mostTokens / late.length),
  ])
  if (step.waiting.length > 0) {
    lines.push(WAITING, ...step.waiting.map((call) => `- id ${call.actionId}: ${printedCall(call)}`))
    if (hasActions) lines.push(WHILE_WAITING)
  }
  return lines.join('\n')
}

/** A call that a message has just superseded needs no word more, since that message follows it. */
function lateResults({ results }: Step, history: readonly HistoryEntry[]): HistoryAction[] {
  const ids = new Set(results.map(({ actionId }) => actionId))
  const lastReply = history.findLast(({ type }) => type === 'reply')
  return history.slice(0, -1).flatMap((entry) => {
    if (entry.type !== 'reply') return []
    return entry.actions.filter(
      ({ actionId, state }) => ids.has(actionId) && (entry !== lastReply || state !== 'superseded'),
    )
  })
}
