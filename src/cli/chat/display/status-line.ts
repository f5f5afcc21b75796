import type { Connection, SessionView } from '../../../client/index.ts'
import { describePause } from '../../../client/pauses.ts'
import { may } from '../../../core/people/rights.ts'
import type { Status } from '../../../core/vocabulary.ts'
import { plural, roughly } from '../../terminal/layout.ts'
import { oneLine } from '../../terminal/printable.ts'
import { type Look, lookOf, WAITING_FOR_OPERATOR } from '../../terminal/status.ts'
import type { Style } from '../../terminal/style.ts'
import { tagOf } from '../controls/answers.ts'
import type { Conversation } from '../conversation.ts'
import { canStop, isReadersTurn, openForOperators, participantsIn, type Reader } from '../reader.ts'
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
  paused: 'What you send is kept until it is resumed…',
  stopped: 'Reply to pick it back up…',
  taken_over: 'The agent is silent until /give-back…',
  concluded: '/reopen to go on, or /new',
  ended: '/restart or /new',
}

export function placeholderOf(view: SessionView | null, reader: Reader): string {
  if (!view) return PLACEHOLDERS.idle
  const { status, takenOver } = view
  const isClosed = status === 'concluded' || status === 'ended'
  if (!may(reader.person, 'take_over')) {
    if (isClosed) return 'This conversation is closed. Ctrl+D leaves'
    if (takenOver) return `Write to ${oneLine(takenOver.by)}…`
    return status === 'awaiting_command' ? 'You can keep writing while you wait…' : PLACEHOLDERS[status]
  }
  const [question] = openForOperators(view)
  if (question) return `/answer ${tagOf(question)} among operators, or /say something to everybody…`
  const participants = participantsIn(view)
  if (participants && status === 'paused') return `The agent is paused, and ${participants} can read what you write…`
  if (!participants || isClosed) return PLACEHOLDERS[status]
  if (takenOver) return `Write to ${participants} as yourself, or /note, /give-back…`
  return status === 'awaiting_command'
    ? `Approve, reject, or say what to change, which ${participants} can read…`
    : `Write to the agent and ${participants}, or /note, /take-over…`
}

function standingOf(view: SessionView | null, reader: Reader): Look {
  const look = lookOf(view?.status ?? 'idle', reader.person)
  if (!view) return look
  const isStaff = may(reader.person, 'take_over')
  const named = (name: string): string => (name === reader.name ? 'you' : oneLine(name))
  const turn = view.turns.at(-1)
  if (view.status === 'taken_over' && view.takenOver) {
    const by = named(view.takenOver.by)
    return { ...look, label: isStaff ? `Taken over by ${by}` : `Talking to ${by}, a person` }
  }
  const stop = view.status === 'stopped' ? view.notices.findLast(({ kind }) => kind === 'stopped') : undefined
  const haltedBy = (view.paused ?? stop)?.by
  if (haltedBy) return { ...look, label: `${look.label} by ${named(haltedBy)}` }
  if (view.status !== 'awaiting_operator' || !turn) return look
  if (isStaff) {
    const isTheirs = view.messages.some(({ author, role }) => author === turn.startedBy && role === 'participant')
    return isTheirs && !view.needsYou ? { tone: 'dim', label: `Waiting for ${named(turn.startedBy)}` } : look
  }
  const isAsked = view.questions.some(({ state }) => state === 'open')
  return view.needsYou && !isAsked && turn.state !== 'failed' && isReadersTurn(view, reader)
    ? WAITING_FOR_OPERATOR
    : look
}

export function statusLine({ snapshot, whileBusy, id, reader }: Conversation, style: Style, nowMs: number): string {
  const { view, connection, error } = snapshot
  const trouble = TROUBLE[connection]
  if (trouble) return style.red(`● ${trouble}${error ? `: ${oneLine(error.message)}` : ''}`)
  const { label, tone } = standingOf(view, reader)
  const turn = view?.turns.at(-1)
  const live = view?.status === 'working' && turn?.state === 'live' ? turn : undefined
  const tokens = live?.steps.reduce((sum, { usage }) => sum + (usage?.outputTokens ?? 0), 0)
  const hasFailed = view?.status === 'awaiting_operator' && turn?.state === 'failed'
  const notes = [
    live && roughly(nowMs - Date.parse(live.startedAt)),
    tokens && plural(tokens, 'token'),
    view?.takenOver && view.needsYou && may(reader.person, 'take_over') && 'a reply is due',
    view && describePause(view, reader.person)?.mayResume && '/resume',
    canStop(view, reader) && 'Esc stops',
    hasFailed && may(reader.person, 'retry', isReadersTurn(view, reader)) && '/retry',
    view && view.mode !== 'normal' && `${view.mode} mode`,
    whileBusy && `while busy: ${whileBusy}`,
    view?.assignee && !view.takenOver && `assigned to ${oneLine(view.assignee.name)}`,
    oneLine(view?.title ?? id),
  ]
  const mark = view?.status === 'working' ? spinner(nowMs) : '●'
  return `${style[tone](`${mark} ${label}`)}${style.dim(` · ${notes.filter(Boolean).join(' · ')}`)}`
}
