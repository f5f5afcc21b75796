import { toMs } from '../../../core/time.ts'
import { isInternalWake } from '../../../core/wakes/wakes.ts'
import type { SummaryJob } from '../../../runtime/agent/agent.ts'
import { capText } from '../../../runtime/agent/output.ts'
import type { HistoryAction, HistoryEntry, HistoryMessage } from '../../../view/history.ts'
import { authorNamed, isInternal, isInternalQuestion } from '../../adapters/remarks.ts'
import { hasParticipants } from '../../audience.ts'
import { attachmentText } from '../prompt/attachments.ts'
import { localTime } from '../prompt/times.ts'

/** What people wrote is read whole. Of the rest, the head and the tail say enough. */
const REPLY_CHARS = 3000
const OUTPUT_CHARS = 600
const ATTACHMENT_CHARS = 6000

const quoted = JSON.stringify

/** Starts each line that participants must not learn of, in the record and in the notes. */
export const INTERNAL = 'Internal:'

/** The turns that are to be summarized, as a model reads them: one line for each thing that happened. */
export async function recordOf(job: SummaryJob): Promise<string> {
  const lines: string[] = []
  for (const entry of job.history) {
    lines.push(...(await linesOf(entry, job)))
    if (entry.stoppedAfter)
      lines.push(
        entry.stopCause
          ? `The assistant's work ended here. ${entry.stopCause}`
          : 'A person stopped the assistant here.',
      )
  }
  return lines.join('\n')
}

/** Each line says it for itself, since a long record is read in parts, and a quote stands alone. */
export function speakerOf({ author, role, state }: HistoryMessage, time: string): string {
  const during = state === 'taken_over' ? ', in a take-over' : ''
  return `${quoted(author)} (${role}, ${time}${during})`
}

/** Texts are quoted, so that none can pass for another person's line. */
async function linesOf(entry: HistoryEntry, job: SummaryJob): Promise<string[]> {
  const { people } = job
  if (entry.type === 'answer') {
    const answer = [entry.label, entry.text].filter(Boolean).join(': ')
    const role = hasParticipants(people) ? ` (${authorNamed(people, entry.by).role})` : ''
    const line = `${quoted(entry.by)}${role} answered ${quoted(entry.question)} with ${quoted(answer)}`
    return [marked(line, isInternal(entry, people))]
  }
  if (entry.type === 'wake')
    return [marked(`A wake came, with the note ${quoted(entry.text)}`, isInternalWake(entry, people))]
  if (entry.type === 'remark') return [`The system said: ${quoted(entry.text)}`]
  if (entry.type === 'reply')
    return [
      ...(entry.text === '' ? [] : [`The assistant: ${quoted(capText(entry.text, REPLY_CHARS))}`]),
      ...entry.actions.flatMap((action) => (hasParticipants(people) ? sharedLinesOf(action) : lineOfAction(action))),
      ...entry.questions.map(({ text, state, to }) =>
        marked(`The assistant asked (${state}): ${quoted(text)}`, isInternalQuestion(to, people)),
      ),
    ]
  const lines = [`${speakerOf(entry, localTime(toMs(entry.at), job.timeZone).full)}: ${quoted(entry.text)}`]
  for (const attachment of entry.attachments)
    lines.push(quoted(capText(await attachmentText(attachment, entry.role, job), ATTACHMENT_CHARS)))
  return lines
}

const marked = (line: string, isInternal: boolean): string => (isInternal ? `${INTERNAL} ${line}` : line)

const outcomeOf = ({ state }: HistoryAction): string =>
  state === 'interrupted' ? 'cut off, and may have taken effect' : state

function lineOfAction(action: HistoryAction): string {
  const { description, output, reason } = action
  const result = [reason, output].flatMap((each) => (each === undefined ? [] : [quoted(each)])).join(' ')
  return `Action (${outcomeOf(action)}): ${quoted(capText(description, OUTPUT_CHARS))} ${capText(result, OUTPUT_CHARS)}`
}

/** What participants know of an action, and then the rest. That is kept to one line, so that the mark covers it all. */
function sharedLinesOf(action: HistoryAction): string[] {
  const { participantDescription, by } = action
  const refusal = by ? ` Refused by ${quoted(by.name)} (${by.role}).` : ''
  const whole = marked(lineOfAction(action).replaceAll('\n', ' ') + refusal, true)
  if (participantDescription === undefined) return [whole]
  return [`Action (${outcomeOf(action)}): ${quoted(capText(participantDescription, OUTPUT_CHARS))}`, whole]
}
