import type { Step } from '../../runtime/agent/agent.ts'
import { hasParticipants, isParticipantsCall } from '../audience.ts'
import { type CheckFinding, checkOf, findingOfAction, findingOfAnswer } from './findings.ts'
import { RunbookProgress } from './progress.ts'
import { type Check, isQuestion, type Runbook } from './schema.ts'
import * as wording from './wording.ts'

/** Reports what has been settled since the last step, and then goes on with what was asked for. */
export async function takeStep(runbook: Runbook, step: Step): Promise<void> {
  const history = await step.history()
  const progress = new RunbookProgress(runbook.checks, history)
  const isFirst = !history.some(({ type }) => type === 'reply')
  const { paragraphs, mayGoOn } = report(runbook.checks, step)
  const hasRequest = step.input.length > 0
  // A late answer does not take up work that was stopped since.
  const goesOn = hasRequest ? progress.request.understood : mayGoOn && !progress.isStopped
  const starts = goesOn && progress.todo.length > 0 && step.purpose !== 'report'

  // A chat app shows no greeting, but whoever names a check needs no introduction.
  if (isFirst && !progress.request.understood && progress.request.explain.length === 0)
    paragraphs.push(wording.INTRODUCTION)
  if (hasRequest && !goesOn) paragraphs.push(help(runbook, progress, step, isFirst))
  else if (step.purpose === 'report') paragraphs.push(suggest(progress.next, step))
  else if (starts) paragraphs.push(start(progress, step))
  else if (hasRequest) paragraphs.push('That leaves nothing to run.')
  else paragraphs.push(rest(runbook, progress, step))

  // A participant's turn knows only some of the checks, which is too little for a verdict.
  const mayRecommend = !isParticipantsCall(step) && !starts && !hasChecksLeft(progress, step)
  if (mayRecommend) paragraphs.push(recommend(runbook.checks, progress, step))
  step.write(paragraphs.filter(Boolean).join('\n\n'))
}

function report(
  checks: readonly Check[],
  { results, answers, people }: Step,
): { paragraphs: string[]; mayGoOn: boolean } {
  // Operators still have the output, and the reason, on the action's card.
  const { reportFinding, reportUnfinished } = hasParticipants(people) ? wording.BRIEFLY : wording
  const paragraphs: string[] = []
  let mayGoOn = true
  for (const result of results) {
    const check = checkOf(checks, result)
    if (!check || result.state === 'superseded') continue
    const finding = findingOfAction(check, result)
    paragraphs.push(finding ? reportFinding(finding) : reportUnfinished(check, result))
    mayGoOn &&= letsGoOn(finding)
  }
  for (const answer of answers) {
    const finding = findingOfAnswer(checks, answer)
    if (finding) paragraphs.push(reportFinding(finding))
    mayGoOn &&= letsGoOn(finding)
  }
  return { paragraphs, mayGoOn }
}

const letsGoOn = (finding: CheckFinding | undefined): boolean =>
  finding !== undefined && (finding.state === 'passed' || !finding.check.stopOnFailure)

function help(runbook: Runbook, { request }: RunbookProgress, step: Step, isFirst: boolean): string {
  const dropped = step.results.some(({ state }) => state === 'superseded') ? 'Okay, I did not run that.\n\n' : ''
  const isAskedAbout = request.explain.length > 0
  const whole = isAskedAbout
    ? request.explain.map(wording.explain).join('\n\n')
    : wording.menuOf(runbook) + (isFirst ? wording.tipsOf(runbook) : '')
  if (!hasParticipants(step.people)) return dropped + whole
  const title = 'Left out of the reply, which participants read'
  step.report({ id: 'help', kind: 'tool', title, state: 'done', details: [{ kind: 'text', text: whole }] })
  return dropped + (isAskedAbout ? wording.BRIEFLY.list(request.explain) : wording.BRIEFLY.menuOf(runbook))
}

/** Asks the question that is next, or proposes the commands that can be announced together. */
function start({ todo, open }: RunbookProgress, step: Step): string {
  const [first] = todo
  if (first && isQuestion(first)) {
    const { question, options, context, deadline } = first
    if (!open.has(first)) step.ask({ text: question, options, context, deadline })
    return `\`${first.name}\` needs your answer.`
  }
  // A failure cancels only the gated actions after it, so one without a gate waits for a later step.
  const mustWait = (check: Check, index: number): boolean =>
    isQuestion(check) || (check.gate === 'none' && todo.slice(0, index).some((earlier) => earlier.stopOnFailure))
  const waitsFrom = step.mode === 'guided' ? 1 : todo.findIndex(mustWait)
  const commands = waitsFrom < 0 ? todo : todo.slice(0, waitsFrom)
  for (const check of commands) propose(check, step, 'You asked for it.')
  return `Next: ${wording.namesOf(commands)}.`
}

function suggest(next: Check | undefined, step: Step): string {
  if (!next) return ''
  propose(next, step, 'It is next in the runbook.')
  return `I'd try \`${next.name}\` next.`
}

function propose(check: Check, step: Step, reason: string): void {
  if (!isQuestion(check)) step.propose('check', { name: check.name, command: check.command }, { reason })
}

function rest(runbook: Runbook, { todo, turn }: RunbookProgress, { people }: Step): string {
  if (todo.length > 0) return `Say \`continue\` to go on with ${wording.namesOf(todo)}.`
  return turn === 1 && !hasParticipants(people) ? wording.tipsOf(runbook).trim() : ''
}

/** Whether one is being suggested, or was asked for and no failure has ended the run. */
function hasChecksLeft({ next, todo, fresh }: RunbookProgress, { purpose }: Step): boolean {
  if (purpose === 'report') return next !== undefined
  return todo.length > 0 && !fresh.some(({ state, check }) => state === 'failed' && check.stopOnFailure)
}

/** Only a turn that has found something recommends, and then on all that is known. Gives what the reply adds. */
function recommend(checks: readonly Check[], progress: RunbookProgress, step: Step): string {
  if (progress.fresh.length === 0) return ''
  const edited = checks.filter((check) => progress.findings.get(check)?.ranInstead !== undefined)
  const listed = (some: readonly Check[]): string =>
    some.map((check) => (edited.includes(check) ? `another command in place of ${check.name}` : check.name)).join(', ')
  const say = (outcome: string, rationale: string): void => {
    if (step.outcomes.includes(outcome) && step.purpose !== 'parallel') step.recommend(outcome, rationale)
  }
  const failed = progress.withState('failed')
  if (failed.length > 0) say('still_open', `Failed: ${listed(failed)}.`)
  else if (progress.withState('passed').length === checks.length) {
    if (edited.length > 0) return wording.withheldFor(edited)
    say('fixed', `Every check passed: ${listed(checks)}.`)
  }
  return ''
}
