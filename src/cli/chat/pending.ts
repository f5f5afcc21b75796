import type { ActionView, MessageView, QuestionView, SessionSnapshot, SessionView } from '../../client/index.ts'
import { plural, roughly } from '../terminal/layout.ts'
import { oneLine, printable } from '../terminal/printable.ts'
import type { Style } from '../terminal/style.ts'
import { FATES } from './cards.ts'
import { tagOf } from './controls/messages.ts'

const BAR_CELLS = 12
const MESSAGES_SHOWN = 4
const OUTPUT_ROWS = 5
/** More than fits on any row, and little enough to measure on every frame. */
const ROW_CHARACTERS = 400
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'

export interface Moment {
  style: Style
  nowMs: number
  self: string
}

export const spinner = (nowMs: number): string => SPINNER[Math.floor(nowMs / 100) % SPINNER.length] ?? ''

const brief = (text: string): string => oneLine(text.slice(0, ROW_CHARACTERS))

/** What is running or waiting, a row or two for each. The rows may be too long, so what matters comes first. */
export function pendingRows({ view, unsent }: SessionSnapshot, moment: Moment): string[] {
  const { style } = moment
  const sending = unsent.map(({ text = '' }) => style.dim(`› sending  ${brief(text)}`))
  if (!view) return sending
  const open = view.questions.filter(({ state }) => state === 'open')
  return [
    ...workRows(view, moment),
    ...view.actions.flatMap((action) => actionRows(action, moment)),
    ...undoWindowRows(view, moment),
    ...open.map((question) => questionRow(question, open.length === 1, style)),
    ...waitingRows(view, moment),
    ...sending.slice(-MESSAGES_SHOWN),
  ]
}

function workRows({ turns }: SessionView, { style, nowMs }: Moment): string[] {
  const steps = turns.at(-1)?.steps.filter(({ state }) => state === 'live') ?? []
  return steps.flatMap(({ thought, text, activities }) => [
    ...(thought && !text ? [style.dim(`  Thinking: ${oneLine(thought.slice(-60))}`)] : []),
    ...activities
      .filter(({ state }) => state === 'running')
      .flatMap(({ title, kind, details = [] }) => [
        `${style.cyan(spinner(nowMs))} ${brief(title)}`,
        ...(kind === 'plan' ? details.flatMap((detail) => lastLines(detail.text, style)) : []),
      ]),
  ])
}

function actionRows(action: ActionView, { style, nowMs }: Moment): string[] {
  const { state, code, progress, liveOutput, startedAt } = action
  const what = brief(action.description)
  if (state === 'awaiting_approval') {
    if (!code) return [`${style.yellow('▸ Awaiting an operator')}  ${what}`]
    const keys = `  ${style.bold(`/approve ${code}`)}${style.dim(` · /reject ${code} why · or say what to change`)}`
    return [`${style.yellow('▸ Approve?')} ${what}`, keys]
  }
  if (state === 'held') return [`${style.yellow('▸ Held until your message is read')}  ${what}`]
  if (state === 'ready') return [style.dim(`▸ Next  ${what}`)]
  if (state !== 'running') return []
  const notes = [
    startedAt && roughly(nowMs - Date.parse(startedAt)),
    progress?.fraction !== undefined && `${Math.round(progress.fraction * 100)}%`,
    progress?.text && brief(progress.text),
  ]
  const title = `${style.cyan(spinner(nowMs))} ${what}  ${style.dim(notes.filter(Boolean).join(' · '))}`
  return [title, ...lastLines(liveOutput, style)]
}

/** The actions of one step share a window. */
function undoWindowRows({ actions }: SessionView, { style, nowMs }: Moment): string[] {
  const announced = actions.filter(({ state }) => state === 'undo_window')
  if (!announced[0]) return []
  const { windowStartedAt, dueAt } = announced[0]
  const timer = windowStartedAt && dueAt ? `Runs in ${countdown(windowStartedAt, dueAt, nowMs)}` : 'Waiting'
  const what = brief(announced.map(({ description }) => description).join(', then '))
  return [`${style.yellow(`▸ ${timer}`)}  ${what}`, style.dim('  /go runs it now · Esc stops · or say what to change')]
}

function lastLines(text: string, style: Style): string[] {
  const tail = printable(text.slice(-OUTPUT_ROWS * ROW_CHARACTERS)).trimEnd()
  const lines = tail ? tail.replaceAll('\t', '    ').split('\n').slice(-OUTPUT_ROWS) : []
  return lines.map((line) => style.dim(`│ ${line}`))
}

function questionRow(question: QuestionView, isOnly: boolean, style: Style): string {
  const tag = tagOf(question)
  const how = isOnly && question.options.length > 0 ? 'a letter, or /answer …' : `/answer ${isOnly ? '' : `${tag} `}…`
  return `${style.yellow(`? ${tag} is open`)} ${style.dim(`(${how})`)}  ${brief(question.text)}`
}

function waitingRows({ messages, batches }: SessionView, { style, nowMs, self }: Moment): string[] {
  const waiting = messages.filter(({ state }) => state === 'batching' || state === 'queued')
  const held = messages.filter(({ state }) => state === 'held').map(({ number }) => `#${number}`)
  const row = ({ number, author, text, state, fate }: MessageView): string => {
    const marks = [`#${number}`, author !== self && oneLine(author), state === 'queued' && FATES[fate ?? 'queued']]
    return `${style.cyan('›')} ${style.dim(marks.filter(Boolean).join(' · '))}  ${brief(text)}`
  }
  const unseen = waiting.length - MESSAGES_SHOWN
  return [
    ...(held.length > 0 ? [style.dim(`› Held (/release, /edit, /withdraw): ${held.join(', ')}`)] : []),
    ...(unseen > 0 ? [style.dim(`› ${plural(unseen, 'earlier message')} waiting`)] : []),
    ...waiting.slice(-MESSAGES_SHOWN).map(row),
    ...batches.map(({ author, restartedAt, dueAt }) =>
      style.dim(`  Goes in ${countdown(restartedAt, dueAt, nowMs)}${author === self ? ' · Enter sends now' : ''}`),
    ),
  ]
}

function countdown(from: string, to: string, nowMs: number): string {
  const leftMs = Math.max(0, Date.parse(to) - nowMs)
  const full = Math.min(BAR_CELLS, Math.ceil((BAR_CELLS * leftMs) / Math.max(1, Date.parse(to) - Date.parse(from))))
  return `${Math.ceil(leftMs / 1000)}s ${'━'.repeat(full)}${'╌'.repeat(BAR_CELLS - full)}`
}
