import type { ActionResult } from '../../core/vocabulary.ts'
import { capText } from '../../runtime/agent/output.ts'
import type { CheckFinding } from './findings.ts'
import { type Check, isQuestion, type Runbook } from './schema.ts'

const MOST_QUOTED_CHARS = 1200
const MOST_NAMED_CHARS = 200

const sentenceList = new Intl.ListFormat('en-GB')

export const namesOf = (checks: readonly Check[]): string =>
  sentenceList.format(checks.map(({ name }) => `\`${name}\``))

/** Completes "I plan to: …". */
export const describe = (check: Check): string =>
  check.description ?? (isQuestion(check) ? `ask: ${check.question}` : `run the check "${check.name}"`)

/** The check's own description would claim that the check ran. */
export const describeEdited = ({ name }: Check, command?: string): string =>
  `run another command in place of the check "${name}"${command ? `: ${capText(command, MOST_NAMED_CHARS).replace(/\s+/g, ' ')}` : ''}`

export const INTRODUCTION = 'I am the runbook agent. I have no model: I run the checks that you name, and report.'

export function greetingOf(runbook: Runbook): string {
  return `${INTRODUCTION}\n\n${menuOf(runbook)}${tipsOf(runbook)}`
}

export function menuOf({ name, checks }: Runbook): string {
  const lines = checks.map((check) => `- \`${check.name}\`: ${describe(check)}`)
  return `Name any of these checks${name ? ` from **${name}**` : ''}, or say \`all\`:\n\n${lines.join('\n')}`
}

export function tipsOf({ tips }: Runbook): string {
  return tips.length > 0 ? `\n\nThings to try:\n\n${tips.map((tip, index) => `${index + 1}. ${tip}`).join('\n')}` : ''
}

export function explain(check: Check): string {
  return isQuestion(check)
    ? `\`${check.name}\` asks:\n\n${fenced(check.question)}`
    : `\`${check.name}\` would ${describe(check)}, with:\n\n${fenced(check.command, 'sh')}`
}

export function reportFinding({ check, state, note, output, ranInstead }: CheckFinding): string {
  const subject = ranInstead === undefined ? '' : 'did not run as written. The command that ran in its place '
  const headline = `**${check.name}** ${subject}${state === 'unclear' ? 'is undecided' : state}${note ? `: ${note}` : '.'}`
  const quoted = [ranInstead && `$ ${ranInstead}`, output.trimEnd()].flatMap((text) =>
    text ? capText(text, MOST_QUOTED_CHARS) : [],
  )
  return quoted.length > 0 ? `${headline}\n\n${fenced(quoted.join('\n'))}` : headline
}

export const withheldFor = (checks: readonly Check[]): string =>
  `I cannot say that every check has passed until ${namesOf(checks)} ${checks.length > 1 ? 'have' : 'has'} passed as written.`

/** For an action that did not run to its end. */
export function reportUnfinished({ name }: Check, { state, reason = '' }: ActionResult): string {
  const how = {
    interrupted: 'was cut off, so its outcome is unknown',
    rejected: 'was rejected',
    failed: 'could not run',
  }[state as string]
  return `**${name}** ${how ?? 'did not run'}. ${reason}`.trim()
}

const briefList = (checks: readonly Check[]): string =>
  checks.map((check) => `- \`${check.name}\`${check.participants ? `: ${describe(check)}` : ''}`).join('\n')

/** For a reply that participants read. It has no command, output, answer or reason, and describes only their checks. */
export const BRIEFLY = {
  list: briefList,
  menuOf: ({ checks }: Runbook): string => `Name any of these checks, or say \`all\`:\n\n${briefList(checks)}`,
  reportFinding: (finding: CheckFinding): string =>
    reportFinding({ ...finding, note: '', output: '', ranInstead: finding.ranInstead && '' }),
  reportUnfinished: (check: Check, result: ActionResult): string => reportUnfinished(check, { ...result, reason: '' }),
}

/** The fence is longer than any in the text, so that a command's output stays text. */
function fenced(text: string, language = 'text'): string {
  const longestRun = Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length))
  const fence = '`'.repeat(longestRun + 1)
  return `${fence}${language}\n${text}\n${fence}`
}
