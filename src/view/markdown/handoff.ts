import type { Handoff } from '../handoff.ts'
import { PAUSE_REASONS } from '../summary.ts'
import { describeRecurrence } from '../wording/wakes.ts'
import { inline, paragraphs } from './text.ts'

function section(title: string, lines: readonly string[]): string {
  return `## ${title}\n\n${lines.length > 0 ? lines.join('\n') : 'None.'}`
}

const messageLine = ({ number, author, text, id }: Handoff['held'][number]): string =>
  `- \\#${number} ${inline(author)}: ${inline(text)} (id ${inline(id)})`

export function handoffMarkdown(note: Handoff): string {
  const batches = note.batches.flatMap(({ author, dueAt, messages }) => [
    `- From ${inline(author)}, closing at ${dueAt}`,
    ...messages.map((message) => `  ${messageLine(message)}`),
  ])
  const actions = note.actions.map(
    ({ id, description, state, startedAt, expiresAt }) =>
      `- ${inline(description)}: ${state.replace('_', ' ')} since ${startedAt}${expiresAt ? `, runs at ${expiresAt}` : ''} (id ${id})`,
  )
  const questions = note.questions.map(
    ({ id, text, options, at, deadlineAt }) =>
      `- ${inline([text, options.join(' / ')].join(' ').trim())} (asked at ${at}${deadlineAt ? `, due by ${deadlineAt}` : ''}, id ${id})`,
  )
  const wakes = note.wakes.map(
    ({ id, note, dueAt, recurrence }) =>
      `- ${inline(note)} (at ${dueAt}${recurrence ? `, ${inline(describeRecurrence(recurrence))}` : ''}, id ${inline(id)})`,
  )
  const turns = note.turns.map(
    ({ id, state, cause, messageIds }) =>
      `- ${id}, ${state}${cause ? ` (${inline(cause)})` : ''}: ${messageIds.map(inline).join(', ') || 'no messages'}`,
  )
  return `${paragraphs([
    `# Handoff: ${inline(note.title || note.opening || note.sessionId)}`,
    `Session ${inline(note.sessionId)} is ${note.status.replace('_', ' ')}, in ${note.mode} mode, as of ${note.at}.`,
    note.goal && `Goal: ${inline(note.goal)}`,
    note.owner && `Owner: ${inline(note.owner.name)}`,
    note.assignee && `Assignee: ${inline(note.assignee.name)}`,
    note.paused && `Paused at ${note.paused.at}. ${PAUSE_REASONS[note.paused.reason]}.`,
    note.takenOver && `Taken over by ${inline(note.takenOver.by)} at ${note.takenOver.at}.`,
    note.takeOverRequest &&
      `The agent asked for a person at ${note.takeOverRequest.at}. ${inline(note.takeOverRequest.reason ?? '')}`.trim(),
    section('Open batches', batches),
    section('Queued messages', note.queued.map(messageLine)),
    section('Held messages', note.held.map(messageLine)),
    section('Pending actions', actions),
    section('Open questions', questions),
    wakes.length > 0 && section('Wakes to come', wakes),
    section('Turns and their messages', turns),
  ])}\n`
}
