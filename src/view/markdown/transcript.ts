import { OPERATORS } from '../../core/people/people.ts'
import type { Summary } from '../../core/state/summary.ts'
import type { Json, Verdict } from '../../core/vocabulary.ts'
import type { ActionView, MessageView, NoticeView, QuestionView, SessionView, StepView, TurnView } from '../types.ts'
import { CONFINEMENT_LABELS } from '../wording/actions.ts'
import { evidenceFacts, uncitedNote } from '../wording/evidence.ts'
import { describeDue } from '../wording/wakes.ts'
import { fenced, inline, paragraphs, quoted, quotedText } from './text.ts'

/** What the cards below already say. */
const REPEATED_NOTICES: readonly NoticeView['kind'][] = ['processing', 'undo', 'running', 'approval']

const spaced = (name: string): string => name.replaceAll('_', ' ')

const showJson = (value: Json): string =>
  typeof value === 'string' ? fenced(value) : fenced(JSON.stringify(value, null, 2), 'json')

function message({ number, author, at, state, text, attachments, edited, control, relayedBy }: MessageView): string {
  const standing = control === 'internal' ? 'internal note' : state !== 'delivered' && state
  const marks = [at, relayedBy && `relayed by ${inline(relayedBy)}`, edited && 'edited', standing]
    .filter(Boolean)
    .join(', ')
  return paragraphs([
    `### \\#${number} ${inline(author)} (${marks})`,
    text.trim() && quotedText(text),
    attachments
      .map(({ name, mediaType }) => `- Attachment: ${inline(name ?? 'unnamed')} (${inline(mediaType)})`)
      .join('\n'),
  ])
}

function reply({ startedAt, state, cause, roundId, text }: StepView, addenda: string): string {
  const marks = [
    startedAt,
    roundId && 'alongside',
    state !== 'done' && (state === 'stopped' && cause ? `stopped: ${inline(cause)}` : state),
  ]
    .filter(Boolean)
    .join(', ')
  return paragraphs([`### Agent (${marks})`, quoted(text + addenda)])
}

function action({
  description,
  state,
  tool,
  args,
  proposedArgs,
  why,
  ruling,
  confinement,
  passed,
  settledBy,
  reason,
  output,
  late,
  liveOutput,
}: ActionView): string {
  const shown = output === undefined ? (late?.output ?? (liveOutput || undefined)) : output
  const facts = [
    `Tool: ${inline(tool)}`,
    why && `Why: ${inline(why)}`,
    ruling && `Gate: ${inline(ruling.why)}`,
    confinement && `Sandbox: ${CONFINEMENT_LABELS[confinement]}`,
    passed && `Passed its gate: ${passed.via}${passed.by ? `, by ${inline(passed.by)}` : ''}`,
    settledBy && `Decided by: ${inline(settledBy)}`,
    reason && `Reason: ${inline(reason)}`,
    late && 'Its tool returned after it was interrupted.',
  ]
  return paragraphs([
    `### Action: ${inline(description)} (${spaced(state)}${proposedArgs === undefined ? '' : ', edited before approval'})`,
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join('\n'),
    args !== null && fenced(JSON.stringify(args, null, 2), 'json'),
    proposedArgs !== undefined && `The agent had proposed this, which did not run:\n\n${showJson(proposedArgs)}`,
    shown !== undefined && `Output:\n\n${showJson(shown)}`,
  ])
}

function question({ text, options, state, answer, to }: QuestionView): string {
  return paragraphs([
    `### Question${to === OPERATORS ? ' to operators' : ''} (${state})`,
    quotedText(text),
    options.map((option) => `- ${inline(option)}`).join('\n'),
    answer &&
      `Answered by ${inline(answer.by)}${answer.late ? ', late' : ''}: ${inline([answer.label, answer.text].filter(Boolean).join('; '))}`,
  ])
}

function verdict(recorded: Verdict): string {
  const { outcome, rationale, by, at, evidence } = recorded
  return paragraphs([
    `## Verdict: ${inline(spaced(outcome))}`,
    `Recorded by ${inline(by)} at ${at}.`,
    rationale.trim() && quotedText(rationale),
    evidence.map((item) => `- ${inline(item.description)} (${inline(evidenceFacts(item).join('; '))})`).join('\n'),
    uncitedNote(recorded),
  ])
}

export function summaryMarkdown({ throughTurn, text, mayHaveTakenEffect }: Summary): string {
  return paragraphs([
    `## Summary through turn ${throughTurn}`,
    quoted(text),
    mayHaveTakenEffect.map((action) => `- May have taken effect: ${inline(action)}`).join('\n'),
  ])
}

function replies({ steps, addendaText }: TurnView): [number, TranscriptPart][] {
  const written = steps.filter(({ state, text }) => state !== 'discarded' && text !== '')
  return written.map((step) => [step.seq + 0.5, () => reply(step, step === written.at(-1) ? addendaText : '')])
}

const wakes = ({ steps }: TurnView): [number, TranscriptPart][] =>
  steps.flatMap(({ seq, wakes = [] }) =>
    wakes.map((wake): [number, TranscriptPart] => [seq, () => `*${inline(describeDue(wake))}*`]),
  )

/** A message or an action, or else what writes the part. Nothing is written yet, so that a long transcript can be sent in pieces. */
export type TranscriptPart = MessageView | ActionView | (() => string)

/** A whole session as a document, in the order that things happened. Its parts are joined by empty lines. */
export function transcriptParts(view: SessionView): TranscriptPart[] {
  const notices = view.notices.filter(({ kind }) => !REPEATED_NOTICES.includes(kind))
  const entries: [seq: number, part: TranscriptPart][] = [
    ...[...view.messages, ...view.actions].map((each): [number, TranscriptPart] => [each.seq, each]),
    ...view.turns.flatMap(wakes),
    ...view.turns.flatMap(replies),
    ...view.questions.map((each): [number, TranscriptPart] => [each.seq, () => question(each)]),
    ...notices.map(({ seq, text }): [number, TranscriptPart] => [seq, () => `*${inline(text.trim())}*`]),
  ]
  const head = paragraphs([
    `# ${inline(view.title || view.opening || `Session ${view.id}`)}`,
    `Started at ${view.createdAt}. It is ${spaced(view.status)}, in ${view.mode} mode.`,
    view.goal && `Goal: ${inline(view.goal)}`,
    view.verdict && verdict(view.verdict),
    view.summary && summaryMarkdown(view.summary),
    '## Conversation',
  ])
  return [() => head, ...entries.sort(([a], [b]) => a - b).map(([, part]) => part)]
}

export const partMarkdown = (part: TranscriptPart): string =>
  typeof part === 'function' ? part() : 'description' in part ? action(part) : message(part)

export const transcriptMarkdown = (view: SessionView): string =>
  `${paragraphs(transcriptParts(view).map(partMarkdown))}\n`
