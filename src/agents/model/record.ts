import { toMs } from '../../core/time.ts'
import type { SummaryJob } from '../../runtime/agent.ts'
import { capText } from '../../runtime/output.ts'
import type { HistoryAction, HistoryEntry } from '../../view/history.ts'
import { attachmentText } from './attachments.ts'
import { localTime } from './times.ts'

/** What people wrote is read whole. Of the rest, the head and the tail say enough. */
const REPLY_CHARS = 3000
const OUTPUT_CHARS = 600
const ATTACHMENT_CHARS = 6000

/** The turns that are to be summarized, as a model reads them: one line for each thing that happened. */
export async function recordOf(job: SummaryJob): Promise<string> {
  const lines: string[] = []
  for (const entry of job.history) {
    lines.push(...(await linesOf(entry, job)))
    if (entry.stoppedAfter) lines.push('A person stopped the assistant here.')
  }
  return lines.join('\n')
}

/** Texts are quoted, so that none can pass for another person's line. */
async function linesOf(entry: HistoryEntry, job: SummaryJob): Promise<string[]> {
  const quoted = JSON.stringify
  if (entry.type === 'answer') {
    const answer = [entry.label, entry.text].filter(Boolean).join(': ')
    return [`${quoted(entry.by)} answered ${quoted(entry.question)} with ${quoted(answer)}`]
  }
  if (entry.type === 'reply')
    return [
      ...(entry.text === '' ? [] : [`The assistant: ${quoted(capText(entry.text, REPLY_CHARS))}`]),
      ...entry.actions.map(lineOfAction),
      ...entry.questions.map(({ text, state }) => `The assistant asked (${state}): ${quoted(text)}`),
    ]
  const time = localTime(toMs(entry.at), job.timeZone).full
  const lines = [`${quoted(entry.author)} (${entry.role}, ${time}): ${quoted(entry.text)}`]
  for (const attachment of entry.attachments)
    lines.push(quoted(capText(await attachmentText(attachment, job), ATTACHMENT_CHARS)))
  return lines
}

function lineOfAction({ description, state, output, reason }: HistoryAction): string {
  const outcome = state === 'interrupted' ? 'cut off, and may have taken effect' : state
  const result = [reason, output].flatMap((each) => (each === undefined ? [] : [JSON.stringify(each)])).join(' ')
  return `Action (${outcome}): ${JSON.stringify(capText(description, OUTPUT_CHARS))} ${capText(result, OUTPUT_CHARS)}`
}
