import type { ActionView, MessageView, QuestionView } from '../../../client/index.ts'
import { MAY_HAVE_TAKEN_EFFECT } from '../../../core/actions/results.ts'
import { isForbidden } from '../../../core/actions/rulings.ts'
import { OPTION_LETTERS } from '../../../core/language/replies.ts'
import type { Activity, Evidence, Json, Preview, ResultState, Verdict } from '../../../core/vocabulary.ts'
import type { Fate } from '../../../view/types.ts'
import { CONFINEMENT_LABELS, groundsOf } from '../../../view/wording/actions.ts'
import { evidenceFacts, uncitedNote } from '../../../view/wording/evidence.ts'
import { plural, roughly, wrap } from '../../terminal/layout.ts'
import { oneLine, printable, verbatim } from '../../terminal/printable.ts'
import type { Style, Tone } from '../../terminal/style.ts'
import { tagOf } from '../controls/answers.ts'
import { isForOperators, type Reader, speakerOf } from '../reader.ts'
import type { TerminalPage } from './markdown.ts'

const OUTPUT_LINES = 12
const INLINE_ARGUMENTS = 100

export const FATES: Record<Fate, string> = {
  queued: 'queued',
  joined: 'joined this turn',
  restarted: 'restarted this turn',
  alongside: 'answered alongside',
}

export const RESULTS: Record<ResultState, [mark: string, label: string, tone: Tone]> = {
  done: ['✓', 'Done', 'green'],
  failed: ['✗', 'Failed', 'red'],
  rejected: ['✗', 'Rejected', 'yellow'],
  superseded: ['↷', 'Superseded', 'dim'],
  cancelled: ['–', 'Cancelled before it started', 'dim'],
  interrupted: ['!', 'Interrupted, and may have taken effect', 'yellow'],
  suggested: ['→', 'Suggested, not run', 'cyan'],
}

/** Rows behind the bar that marks a card. A reply is always indented further, so it cannot pass for one. */
function barred(text: string, { style, width }: TerminalPage): string[] {
  const bar = `${style.dim('│')} `
  return wrap(text, width, bar, bar)
}

export function messageRows(message: MessageView, reader: Reader, { style, width }: TerminalPage): string[] {
  const { author, number, state, fate, edited, attachments } = message
  const standing = state === 'held' || state === 'withdrawn' ? state : fate && FATES[fate]
  const marks = [`#${number}`, edited && 'edited', standing].filter(Boolean).join(' · ')
  const files = attachments.map(({ name, mediaType }) => `[${oneLine(name ?? mediaType)}]`)
  const text = [printable(message.text).trimEnd(), ...files].filter(Boolean).join(' ')
  const isOwn = author === reader.name
  if (message.control === 'internal') {
    const bar = `${style.yellow('┃')} `
    const title = style.bold(`Internal note by ${isOwn ? 'you' : oneLine(author)}`)
    return wrap(
      `${style.yellow(title)}  ${style.dim(`${marks} · operators only`)}\n${style.yellow(text)}`,
      width,
      bar,
      bar,
    )
  }
  const from = isOwn ? '' : style[message.role === 'operator' ? 'green' : 'magenta'](`${speakerOf(message)}: `)
  const paint = state === 'held' || state === 'withdrawn' ? style.dim : style.bold
  return wrap(`${from}${paint(text)}  ${style.dim(marks)}`, width, `${style.cyan('›')} `)
}

/** What is proposed, whole: nothing that somebody may approve is cut short. */
export function actionRows(action: ActionView, page: TerminalPage): string[] {
  const { style, width } = page
  const { description, tool, args, why, estimateMs, preview, gate, confinement } = action
  const title = wrap(style.bold(verbatim(description)), width, `${style.yellow('▸')} `, `${style.dim('│')} `)
  const reach =
    confinement &&
    `${style.dim('Sandbox:')} ${style[confinement === 'confined' ? 'green' : 'yellow'](CONFINEMENT_LABELS[confinement])}`
  const ruled = groundsOf(action)
  const grounds = [ruled && `${style.dim('Gate:')} ${verbatim(ruled)}`, reach]
  if (gate === 'none') return [...title, ...grounds.flatMap((row) => (row ? barred(row, page) : []))]
  const json = argumentsText(action)
  const details = [
    why && `${style.dim('Why:')} ${printable(why)}`,
    estimateMs && `${style.dim('Estimate:')} about ${roughly(estimateMs)}`,
    args !== null &&
      !showsAllArguments(action) &&
      `${style.dim(`${oneLine(tool)}:`)} ${preview ? style.dim(verbatim(json)) : verbatim(json)}`,
    preview && previewText(preview, style),
    ...grounds,
  ]
  return [...title, ...details.flatMap((detail) => (detail ? barred(detail, page) : []))]
}

/** A command that the preview shows whole is not shown twice. Its key stays, for whoever edits the call. */
function argumentsText({ args, preview }: ActionView): string {
  const compact = JSON.stringify(args)
  if (!preview) return compact.length > INLINE_ARGUMENTS ? JSON.stringify(args, null, 2) : compact
  if (preview.kind !== 'command' || typeof args !== 'object' || args === null || Array.isArray(args)) return compact
  const entries = Object.entries(args)
  const shown = entries.findLastIndex(([, value]) => value === preview.text.trimEnd())
  const pairs = entries.map(
    ([key, value], index) => `${JSON.stringify(key)}:${index === shown ? '…' : JSON.stringify(value)}`,
  )
  return `{${pairs.join(',')}}`
}

/** The hunks of a diff, without the headers that differ from one program to the next. */
const hunksOf = (diff: string): string => diff.replace(/^(?:(?:Index: |={3}|-{3} |\+{3} ).*\n)+/, '')

/** Arguments that cannot be edited need no row if the title and the preview have every one of them, whole. */
function showsAllArguments({ permit, args, description, preview }: ActionView): boolean {
  if (!permit || !preview || typeof args !== 'object' || args === null) return false
  const isShown = (value: unknown): boolean =>
    typeof value === 'string' &&
    (value === preview.text ||
      description.endsWith(` ${value}`) ||
      (preview.kind === 'diff' && hunksOf(value) === hunksOf(preview.text)))
  return Object.values(args).every(isShown)
}

function previewText({ kind, text }: Preview, style: Style): string {
  const shown = verbatim(text.trimEnd())
  if (kind === 'command') return style.cyan(`$ ${shown}`)
  if (kind === 'text') return shown
  return shown.replace(/^[+-].*$/gm, (line) => (line.startsWith('+') ? style.green(line) : style.red(line)))
}

export function resultRows(action: ActionView, page: TerminalPage): string[] {
  const { state, reason, startedAt, endedAt, passed, settledBy, proposedArgs, args } = action
  const [mark, label, tone] = RESULTS[state as ResultState]
  const notes = [
    startedAt && endedAt && roughly(Date.parse(endedAt) - Date.parse(startedAt)),
    passed?.by && `${passed.via === 'allowance' ? 'allowed' : 'approved'} by ${passed.by}`,
    passed?.via === 'auto' && 'approved automatically',
    passed?.via === 'allowance' && !passed.by && 'allowed earlier',
    proposedArgs !== undefined && `edited to ${JSON.stringify(args)}`,
    settledBy && `by ${settledBy}`,
    isForbidden(action) ? action.ruling?.why : reason?.replace(MAY_HAVE_TAKEN_EFFECT, '').trim(),
  ].flatMap((note) => (note ? [oneLine(note)] : []))
  const { style, width } = page
  const summary = `${style[tone](`${label}:`)} ${oneLine(action.description)}  ${style.dim(notes.join(' · '))}`
  return [...wrap(summary, width, `${style[tone](mark)} `), ...outputRows(outputOf(action), page)]
}

export function outputOf({ output, liveOutput, late }: ActionView): string {
  return (liveOutput || asText(output ?? late?.output)).trimEnd()
}

function asText(output: Json | undefined): string {
  if (output === undefined || output === null) return ''
  return typeof output === 'string' ? output : JSON.stringify(output, null, 2)
}

function outputRows(output: string, page: TerminalPage): string[] {
  if (output === '') return []
  const rows = barred(printable(output), page)
  const hidden = rows.length - OUTPUT_LINES
  if (hidden <= 1 || !Number.isFinite(page.width)) return rows
  const gap = barred(page.style.dim(`… ${plural(hidden, 'more line')}: /output`), page)
  return [...rows.slice(0, OUTPUT_LINES / 2), ...gap, ...rows.slice(-OUTPUT_LINES / 2)]
}

export function activityRows({ title, state, details = [] }: Activity, page: TerminalPage): string[] {
  const { style, width } = page
  const mark = { running: style.dim('▸'), done: style.green('✓'), failed: style.red('✗') }[state]
  const rows = details.flatMap((detail) => barred(previewText(detail, style), page))
  const hidden = rows.length - OUTPUT_LINES * 2
  const gap = hidden > 0 ? barred(style.dim(`… ${plural(hidden, 'more line')}`), page) : []
  return [...wrap(oneLine(title), width, `${mark} `), ...rows.slice(0, OUTPUT_LINES * 2), ...gap]
}

export function questionRows(question: QuestionView, reader: Reader, page: TerminalPage): string[] {
  const { style, width } = page
  const { text, context, options, asker, to } = question
  const from = asker ? `, from ${oneLine(asker)}` : ''
  const audience = isForOperators(question)
    ? style.yellow(' · operators only')
    : to && to !== reader.name && style.dim(`, to ${oneLine(to)}`)
  const title = `${style.bold(printable(text))}  ${style.dim(`${tagOf(question)}${from}`)}${audience || ''}`
  return [
    ...wrap(title, width, `${style.yellow('?')} `, `${style.dim('│')} `),
    ...(context ? barred(style.dim(printable(context)), page) : []),
    ...options.flatMap((label, index) => barred(`${style.cyan(`${OPTION_LETTERS[index]})`)} ${oneLine(label)}`, page)),
  ]
}

export function answerRows(question: QuestionView, { style, width }: TerminalPage): string[] {
  const { answer, state } = question
  if (!answer)
    return wrap(style.dim(`${tagOf(question)} ${state === 'expired' ? 'expired' : 'was withdrawn'}.`), width, '– ')
  const words = printable([answer.label, answer.text].filter(Boolean).join(': '))
  const notes = [`by ${oneLine(answer.by)}`, answer.late && 'late', isForOperators(question) && 'operators only']
  // A participant doesn't get the words of somebody else's answer.
  const said = words
    ? `${style.green(`${tagOf(question)} answered:`)} ${words}`
    : style.green(`${tagOf(question)} answered`)
  return wrap(`${said}  ${style.dim(notes.filter(Boolean).join(' · '))}`, width, `${style.green('✓')} `)
}

/** No other row starts like this one, so no message can pass for the agent's. */
export const agentHeading = ({ style }: TerminalPage): string => style.cyan('◆ Agent')

export function noteRows(text: string, tone: Tone, { style, width }: TerminalPage, by?: string): string[] {
  return wrap(
    `${style[tone](printable(text))}${by ? style.dim(`  by ${oneLine(by)}`) : ''}`,
    width,
    `${style[tone]('·')} `,
  )
}

const markOf = (item: Evidence): (typeof RESULTS)['done'] =>
  'state' in item ? RESULTS[item.state] : ['?', 'Answered', 'yellow']

const evidenceText = (item: Evidence): string => oneLine([item.description, ...evidenceFacts(item)].join(' · '))

export const evidenceLine = (item: Evidence): string => `${markOf(item)[0]} ${evidenceText(item)}`

/** It is not green, since an outcome may well say that nothing is fixed. */
export function verdictRows(verdict: Verdict, page: TerminalPage): string[] {
  const { outcome, rationale, by, evidence } = verdict
  const { style, width } = page
  const uncited = uncitedNote(verdict)
  return [
    ...noteRows(`Concluded by ${by}: ${outcome}${rationale ? `. ${rationale}` : ''}`, 'cyan', page),
    ...evidence.flatMap((item) => {
      const [mark, , tone] = markOf(item)
      return wrap(evidenceText(item), width, `  ${style[tone](mark)} `)
    }),
    ...(uncited ? wrap(style.dim(uncited), width, '  ') : []),
  ]
}
