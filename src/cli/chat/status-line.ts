import type { Connection, SessionView } from '../../client/index.ts'
import type { Status } from '../../core/vocabulary.ts'
import { plural, roughly } from '../terminal/layout.ts'
import { oneLine } from '../terminal/printable.ts'
import { STATUS_LOOK } from '../terminal/status.ts'
import type { Style } from '../terminal/style.ts'
import type { Conversation } from './conversation.ts'
import { spinner } from './pending.ts'

const TROUBLE: Partial<Record<Connection, string>> = {
  reconnecting: 'Reconnecting…',
  missing: 'This session was deleted',
  failed: 'Disconnected',
}

const PLACEHOLDERS: Record<Status, string> = {
  idle: 'Say something, or / for the controls',
  working: 'You can keep typing…',
  awaiting_command: 'Approve, reject, or say what to change…',
  awaiting_operator: 'Reply to pick it back up…',
  stopped: 'Reply to pick it back up…',
  taken_over: 'The agent is silent. Write to the other person…',
  concluded: '/reopen to go on, or /new',
  ended: '/restart or /new',
}

export const placeholderOf = (view: SessionView | null): string => PLACEHOLDERS[view?.status ?? 'idle']

export const isInFlight = (view: SessionView | null): boolean =>
  view !== null && (view.status === 'working' || view.actions.some(({ endedAt }) => endedAt === undefined))

export function statusLine({ snapshot, whileBusy, id }: Conversation, style: Style, nowMs: number): string {
  const { view, connection, error } = snapshot
  const trouble = TROUBLE[connection]
  if (trouble) return style.red(`● ${trouble}${error ? `: ${oneLine(error.message)}` : ''}`)
  const { label, tone } = STATUS_LOOK[view?.status ?? 'idle']
  const turn = view?.turns.at(-1)
  const live = view?.status === 'working' && turn?.state === 'live' ? turn : undefined
  const tokens = live?.steps.reduce((sum, { usage }) => sum + (usage?.outputTokens ?? 0), 0)
  const notes = [
    live && roughly(nowMs - Date.parse(live.startedAt)),
    tokens && plural(tokens, 'token'),
    isInFlight(view) && 'Esc stops',
    view?.status === 'awaiting_operator' && turn?.state === 'failed' && '/retry',
    view && view.mode !== 'normal' && `${view.mode} mode`,
    whileBusy && `while busy: ${whileBusy}`,
    oneLine(view?.title ?? id),
  ]
  const mark = view?.status === 'working' ? spinner(nowMs) : '●'
  return `${style[tone](`${mark} ${label}`)}${style.dim(` · ${notes.filter(Boolean).join(' · ')}`)}`
}
