import {
  type ActionView,
  isUndelivered,
  type MessageView,
  type QuestionView,
  type SessionSnapshot,
  type SessionView,
} from '../../../client/index.ts'
import { describePause } from '../../../client/pauses.ts'
import { present } from '../../../core/invariants.ts'
import { may } from '../../../core/people/rights.ts'
import { isTwin, saidSince, twinsOutput } from '../../../view/around-actions.ts'
import { inLine } from '../../../view/reducers/messages.ts'
import { allowancesOffered } from '../../../view/wording/actions.ts'
import { plural, roughly, wrap } from '../../terminal/layout.ts'
import { oneLine, printable } from '../../terminal/printable.ts'
import type { Style } from '../../terminal/style.ts'
import { tagOf } from '../controls/answers.ts'
import { heldFor, isForOperators, isReadersTurn, type Reader, speakerOf } from '../reader.ts'
import { FATES } from './cards.ts'
import type { TerminalPage } from './markdown.ts'

const BAR_CELLS = 12
const MESSAGES_SHOWN = 4
const ROWS_PER_REMARK = 3
const OUTPUT_ROWS = 5
/** More than fits on any row, and little enough to measure on every frame. */
const ROW_CHARACTERS = 400
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'

export interface TimedPage extends TerminalPage {
  nowMs: number
  reader: Reader
}

export const spinner = (nowMs: number): string =>
  present(SPINNER[Math.floor(nowMs / 100) % SPINNER.length], "the spinner's frame")

const brief = (text: string): string => oneLine(text.slice(0, ROW_CHARACTERS))

/** What is running or waiting, a row or two for each. The rows may be too long, so what matters comes first. */
export function pendingRows({ view, unsent }: SessionSnapshot, moment: TimedPage): string[] {
  const { style } = moment
  const sending = unsent.map(({ text = '', internal }) =>
    style.dim(`${internal ? '┃ saving the note' : '› sending'}  ${brief(text)}`),
  )
  if (!view) return sending
  const open = view.questions.filter(({ state }) => state === 'open')
  return [
    ...workRows(view, moment),
    ...view.actions.flatMap((action) => actionRows(action, view, moment)),
    ...togetherRows(view, moment),
    ...undoWindowRows(view, moment),
    ...open.map((question) => questionRow(question, open.length === 1, moment)),
    ...requestRows(view, moment),
    ...waitingRows(view, moment),
    ...sending.slice(-MESSAGES_SHOWN),
    ...pauseRows(view, moment),
  ]
}

function workRows(view: SessionView, { style, nowMs }: TimedPage): string[] {
  const steps = view.turns.at(-1)?.steps.filter(({ state }) => state === 'live') ?? []
  return steps.flatMap(({ id, thought, text, activities }) => [
    ...(thought && !text ? [style.dim(`  Thinking: ${oneLine(thought.slice(-60))}`)] : []),
    ...activities
      .filter((activity) => activity.state === 'running' && !isTwin(view, id, activity))
      .flatMap(({ title, kind, details = [] }) => [
        `${style.cyan(spinner(nowMs))} ${brief(title)}`,
        ...(kind === 'plan' ? details.flatMap((detail) => lastLines(detail.text, style)) : []),
      ]),
  ])
}

function actionRows(action: ActionView, view: SessionView, moment: TimedPage): string[] {
  const { style, nowMs } = moment
  const { state, code, progress, liveOutput, startedAt } = action
  const what = brief(action.description)
  if (state === 'awaiting_approval') {
    if (!code) return [`${style.yellow('▸ An operator has to approve')}  ${what}`]
    const keys = `  ${style.bold(`/approve ${code}`)}${style.dim(` · /reject ${code} why · or say what to change`)}`
    return [
      `${style.yellow('▸ Approve?')} ${what}`,
      ...saidSinceRows(view, action, moment),
      keys,
      ...offerRows(action, view, moment),
    ]
  }
  const approver = action.passed?.by ? `  approved by ${oneLine(action.passed.by)}` : ''
  if (view.paused && (state === 'held' || state === 'ready')) {
    const wait = state === 'ready' ? 'Starts on resuming' : 'Held until resumed'
    return [`${style.yellow(`▸ ${wait}`)}  ${what}${style.dim(approver)}`]
  }
  if (state === 'held') return [`${style.yellow('▸ Held until the new message is read')}  ${what}`]
  if (state === 'ready') return [style.dim(`▸ Next  ${what}${approver}`)]
  if (state !== 'running') return []
  const notes = [
    startedAt && roughly(nowMs - Date.parse(startedAt)),
    progress?.fraction !== undefined && `${Math.round(progress.fraction * 100)}%`,
    progress?.text && brief(progress.text),
  ]
  const title = `${style.cyan(spinner(nowMs))} ${what}  ${style.dim(notes.filter(Boolean).join(' · '))}`
  return [title, ...lastLines(liveOutput || twinsOutput(view, action), style)]
}

function offerRows(action: ActionView, { mode }: SessionView, { style }: TerminalPage): string[] {
  const { patterns, sandbox } = allowancesOffered(action, mode)
  const offers = [
    patterns.length > 0 && `/allow-like ${action.code} allows ${brief(patterns.join(', '))}`,
    sandbox && `/allow-sandbox ${action.code} allows whatever stays in the sandbox`,
  ]
  return offers.flatMap((offer) => (offer ? [style.dim(`  ${offer}`)] : []))
}

function togetherRows({ actions }: SessionView, { style }: TerminalPage): string[] {
  const codes = actions.flatMap(({ code }) => code ?? [])
  return codes.length > 1 ? [style.dim(`  All ${codes.length} at once: /approve ${codes.join(' ')}`)] : []
}

/** A printed card cannot change, so what is said after it stays here, beside the keys that decide. */
export function saidSinceRows(view: SessionView, action: ActionView, page: TerminalPage): string[] {
  const { style } = page
  const said = saidSince(view, action)
  if (said.length === 0) return []
  const unseen = said.length - MESSAGES_SHOWN
  return [
    style.yellow(`│ Said since${unseen > 0 ? `, after ${plural(unseen, 'earlier message')}` : ''}:`),
    ...said.slice(-MESSAGES_SHOWN).flatMap((message) => {
      const files = message.attachments.length > 0 ? ` [${plural(message.attachments.length, 'attachment')}]` : ''
      return briefRows(`${style.magenta(`${speakerOf(message)}:`)} `, message.text + files, page)
    }),
  ]
}

/** A text behind the bar, cut to a few rows where there is a screen to fill. */
function briefRows(lead: string, text: string, { style, width }: TerminalPage): string[] {
  const bar = `${style.dim('│')} `
  if (!Number.isFinite(width)) return [`${bar}${lead}${oneLine(text)}`]
  const rows = wrap(lead + brief(text), width, bar, bar)
  const isCut = rows.length > ROWS_PER_REMARK || text.length > ROW_CHARACTERS
  return isCut ? [...rows.slice(0, ROWS_PER_REMARK), `${bar}${style.dim('…')}`] : rows
}

function requestRows({ takeOverRequest, status }: SessionView, moment: TimedPage): string[] {
  const { style, reader } = moment
  if (!takeOverRequest || status === 'concluded' || status === 'ended') return []
  if (!may(reader.person, 'take_over')) return [style.yellow('! A person has been asked to join')]
  return [
    style.yellow('! The agent asks for a person'),
    ...(takeOverRequest.reason ? briefRows('', takeOverRequest.reason, moment) : []),
    `  ${style.bold('/take-over')}${style.dim(' · /give-back declines')}`,
  ]
}

function pauseRows(view: SessionView, { style, width, reader }: TimedPage): string[] {
  const pause = describePause(view, reader.person)
  if (!pause) return []
  const bar = `${style.dim('│')} `
  const doubts = pause.mayHaveRun.map(({ description }) => `${bar}May have taken effect: ${brief(description)}`)
  return [style.yellow(`‖ ${oneLine(pause.why)}`), ...doubts, ...wrap(pause.next, width, bar, bar)]
}

/** The actions of one step share a window. */
function undoWindowRows(view: SessionView, { style, nowMs, reader }: TimedPage): string[] {
  const announced = view.actions.filter(({ state }) => state === 'undo_window')
  if (!announced[0]) return []
  const { windowStartedAt, dueAt } = announced[0]
  const timer = windowStartedAt && dueAt ? `Runs in ${countdown(windowStartedAt, dueAt, nowMs)}` : 'Waiting'
  const what = brief(announced.map(({ description }) => description).join(', then '))
  const keys = may(reader.person, 'decide_undo', isReadersTurn(view, reader))
    ? [style.dim('  /go runs it now · Esc stops · or say what to change')]
    : []
  return [`${style.yellow(`▸ ${timer}`)}  ${what}`, ...keys]
}

function lastLines(text: string, style: Style): string[] {
  const tail = printable(text.slice(-OUTPUT_ROWS * ROW_CHARACTERS)).trimEnd()
  const lines = tail ? tail.replaceAll('\t', '    ').split('\n').slice(-OUTPUT_ROWS) : []
  return lines.map((line) => style.dim(`│ ${line}`))
}

function questionRow(question: QuestionView, isOnly: boolean, { style, reader }: TimedPage): string {
  const tag = tagOf(question)
  const how = isOnly && question.options.length > 0 ? 'a letter, or /answer …' : `/answer ${isOnly ? '' : `${tag} `}…`
  const { to } = question
  const whose = isForOperators(question)
    ? ', for operators only'
    : to && to !== reader.name
      ? `, for ${oneLine(to)}`
      : ''
  return `${style.yellow(`? ${tag} is open${whose}`)} ${style.dim(`(${how})`)}  ${brief(question.text)}`
}

function waitingRows(view: SessionView, { style, nowMs, reader }: TimedPage): string[] {
  const { messages, paused } = view
  const batches = paused ? [] : view.batches
  const waiting = messages.filter(isUndelivered).sort(inLine)
  const held = heldFor(view, reader).map(({ number }) => `#${number}`)
  const row = ({ number, author, role, text, state, fate }: MessageView): string => {
    const marks = [
      `#${number}`,
      author !== reader.name && speakerOf({ author, role }),
      paused ? 'kept' : state === 'queued' && FATES[fate ?? 'queued'],
    ]
    return `${style.cyan('›')} ${style.dim(marks.filter(Boolean).join(' · '))}  ${brief(text)}`
  }
  const unseen = waiting.length - MESSAGES_SHOWN
  return [
    ...(held.length > 0 ? [style.dim(`› Held (/release sends on, /edit, /withdraw): ${held.join(', ')}`)] : []),
    ...(unseen > 0 ? [style.dim(`› ${plural(unseen, 'earlier message')} waiting`)] : []),
    ...waiting.slice(-MESSAGES_SHOWN).map(row),
    ...batches.map(({ author, restartedAt, dueAt }) =>
      style.dim(
        `  Goes in ${countdown(restartedAt, dueAt, nowMs)}${author === reader.name ? ' · Enter sends now' : ''}`,
      ),
    ),
  ]
}

function countdown(from: string, to: string, nowMs: number): string {
  const leftMs = Math.max(0, Date.parse(to) - nowMs)
  const full = Math.min(BAR_CELLS, Math.ceil((BAR_CELLS * leftMs) / Math.max(1, Date.parse(to) - Date.parse(from))))
  return `${Math.ceil(leftMs / 1000)}s ${'━'.repeat(full)}${'╌'.repeat(BAR_CELLS - full)}`
}
