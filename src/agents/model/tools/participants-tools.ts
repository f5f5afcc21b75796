import { remarkForParticipants } from '../../../core/session/forking.ts'
import type { Tool } from '../../../runtime/agent/agent.ts'
import type { HistoryAction, HistoryEntry } from '../../../view/history.ts'
import type { ModelSettings } from '../requests/request.ts'

/** Stands for the name of a tool that a participant's turn must know nothing of. No real tool can have it. */
const WITHHELD = '(withheld)'

/** The options with which providers and routers run tools of their own, past every gate. */
const PROVIDERS_TOOLS =
  /^(?:tools|mcp_?servers|container|plugins|connectors|data_?sources|search_?parameters|web_?search_?options|enable_?search)$/i

/**
 * The tool as the runtime gets it. A model can make up a call of a tool that it was not offered, so one that was not
 * declared for participants is closed to them. They read of it what they would have.
 */
export function closedUnlessDeclared(tool: Tool): Tool {
  if (tool.participants !== undefined) return tool
  // It may be an instance of a class, whose members a spread would miss.
  const { description, input, gate, estimate, timeout, idempotent, whileBusy, confinement, readOnly } = tool
  const bound = <Method>(method: Method): Method => (typeof method === 'function' ? method.bind(tool) : method)
  return {
    ...tool,
    ...{ description, input, gate, estimate, timeout, idempotent, whileBusy, confinement, readOnly },
    participants: false,
    describe: bound(tool.describe),
    describeForParticipants: bound(tool.describeForParticipants ?? tool.describe),
    subject: bound(tool.subject),
    preview: bound(tool.preview),
    run: bound(tool.run),
  }
}

export function withoutProvidersTools<Given extends ModelSettings>(settings: Given): Given {
  if (!settings.providerOptions) return settings
  const kept = Object.entries(settings.providerOptions).map(([provider, options]) => [
    provider,
    Object.fromEntries(Object.entries(options ?? {}).filter(([key]) => !PROVIDERS_TOOLS.test(key))),
  ])
  return { ...settings, providerOptions: Object.fromEntries(kept) }
}

export const isWithheld = ({ tool }: HistoryAction): boolean => tool === WITHHELD

/**
 * The history with only what participants could read of each call of another tool than theirs. A model cannot be
 * talked into repeating what it never got. A call that it made up in `ownTurn` stays, so that it learns of its mistake.
 */
export function withOnlyCallsOf(
  theirs: ReadonlySet<string>,
  history: readonly HistoryEntry[],
  ownTurn?: number,
): HistoryEntry[] {
  return history.map((entry) => {
    if (entry.type === 'remark') return { ...entry, text: remarkForParticipants(entry.text) }
    if (entry.type !== 'reply') return entry
    const stays = ({ tool, invalid }: HistoryAction): boolean =>
      theirs.has(tool) || (invalid === true && entry.turn === ownTurn)
    if (entry.actions.every(stays)) return entry
    return { ...entry, actions: entry.actions.map((action) => (stays(action) ? alone(action) : withheld(action))) }
  })
}

/** A cancelled action's reason describes the one that it was to follow, and `meta` has the reasoning for all. */
const alone = ({ meta, reason, ...action }: HistoryAction): HistoryAction =>
  action.state === 'cancelled' ? action : { ...action, reason }

const withheld = ({ actionId, state, participantDescription }: HistoryAction): HistoryAction => ({
  actionId,
  tool: WITHHELD,
  args: null,
  description: participantDescription ?? 'use a tool for operators',
  state,
  edited: false,
})
