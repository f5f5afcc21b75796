import { isReporting } from '../../core/actions/proposals.ts'
import { everybodyIn } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import { waitingForOperators } from '../../core/state/index.ts'
import { toIso } from '../../core/time.ts'
import type { Message } from '../../core/vocabulary.ts'
import { wakesOfTurn } from '../../core/wakes/wakes.ts'
import type { WorkOf } from '../../core/work.ts'
import { withOnlyAddendaFor, withOnlyWakesFor } from '../../view/history.ts'
import type { Step } from '../agent/agent.ts'
import { callContextOf, type RawProposal } from '../agent/calls.ts'
import { toJson } from '../agent/output.ts'
import { summaryForStep, unsummarizedTurns } from '../history/summarizing.ts'
import {
  activityInput,
  historyInput,
  parseInput,
  reasonInput,
  stepQuestionInput,
  usageInput,
  WINDOW_TURNS,
} from '../inputs.ts'
import { readAttachment } from '../messages/attachments.ts'
import type { StepMemory } from '../people/memory.ts'
import { WakeChanges } from '../wakes/wake-changes.ts'
import { copyMessages, type Inbox } from './inbox.ts'
import { type OutputBuffer, Stream } from './output-buffer.ts'
import type { Permits } from './permits.ts'
import { readPatiently } from './store-reads.ts'
import type { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

/** Bounds on a runaway step. */
const MOST_CHARS = 4_000_000
const MOST_PROPOSALS = 200

export interface StepParts {
  session: WorkerSession
  worker: Worker
  work: WorkOf<'step'>
  inbox: Inbox
  buffer: OutputBuffer
  permits: Permits
  proposals: RawProposal[]
  withdrawnIds: string[]
  /** Made by the first change, which few steps make. */
  wakeChanges?: WakeChanges
  memory?: StepMemory
  recommendation: { outcome: string; rationale: string } | undefined
}

/** The object that an agent's `step` is called with. Once the step is over, its methods do nothing. */
export function createStep(parts: StepParts, input: readonly Message[] = parts.work.step.messages): Step {
  const { session, worker, work, inbox, buffer, permits, proposals } = parts
  const { agent, settings, store, histories, clock, config, log, plugins } = session.env
  const state = session.committed
  const { id: stepId, messages, results, answers, wakes } = work.step
  const outcomes = settings.outcomes.filter((outcome) => outcome !== 'inconclusive')
  const { person, owner, metadata } = callContextOf(state, work.turn.startedBy)
  const people = everybodyIn(state)
  const isMain = work.round.id === work.turn.id
  const waiting = isMain ? waitingForOperators(state) : []

  const wakeChanges = (): WakeChanges => (parts.wakeChanges ??= new WakeChanges(session.env, state, work.turn, stepId))

  function writerOf(thought?: true): (text: string) => void {
    const stream = new Stream(
      (piece) => ({ type: 'text_delta', stepId, thought, ...piece }),
      (piece) => ({ type: 'step_wrote', stepId, thought, ...piece }),
    )
    return (text) => {
      if (!worker.isRunning) return
      if (typeof text !== 'string') throw new TypeError(`A step can only write text, and this is ${typeof text}.`)
      if (stream.text.length + text.length > MOST_CHARS)
        throw new RangeError(`A step can write ${MOST_CHARS} characters at most.`)
      buffer.write(stream, text)
    }
  }

  return worker.withSignal<Omit<Step, 'signal'>>({
    sessionId: session.id,
    person,
    owner,
    metadata,
    people: people.map((each) => ({ ...each })),
    goal: state.goal ?? undefined,
    mode: state.mode,
    input: copyMessages(input),
    text: messages.map(({ text }) => text).join('\n'),
    results: results.length > 0 ? structuredClone(results) : [],
    answers: answers.map((answer) => ({ ...answer })),
    wakes: wakes.map((wake) => ({ ...wake })),
    pendingWakes: state.wakes.pending.length > 0 ? structuredClone(wakesOfTurn(state, work.turn)) : [],
    waiting: waiting.map(({ id, tool, args }) => ({ actionId: id, tool, args: structuredClone(args) })),
    purpose: !isMain ? 'parallel' : isReporting(state) ? 'report' : 'main',
    outcomes,
    addenda: plugins.finishesReplies(state),
    memo: state.memo && structuredClone(state.memo),
    memory: parts.memory,
    now: toIso(clock.now()),
    timeZone: person.timeZone ?? config.timeZone,
    summary: agent.summarizer && summaryForStep(state),

    async history(page) {
      const { limit, before } = page ? parseInput(historyInput, page) : {}
      const turns = limit ?? (agent.summarizer && before === undefined ? unsummarizedTurns(state) : WINDOW_TURNS)
      // Messages that were just taken, and the main step's text so far, must be in the log before it is read.
      await session.commitPending()
      const history = await readPatiently(session.env, worker, () =>
        histories.read(session.committed, stepId, { turns, before }),
      )
      if (people.every((each) => may(each, 'read_internal'))) return history
      // Participants read the reply even in an operator's turn.
      const { startedBy } = work.turn
      return withOnlyAddendaFor(
        may(person, 'read_internal') ? undefined : startedBy,
        withOnlyWakesFor(startedBy, history),
      )
    },
    readAttachment: (attachment) => readAttachment(store, session.id, attachment),
    takeInput: () => inbox.take(),
    onInput: (listener) => inbox.listen(listener),
    write: writerOf(),
    think: writerOf(true),
    propose(tool, args = {}, { reason, meta } = {}) {
      if (proposals.length >= MOST_PROPOSALS)
        throw new RangeError(`A step can propose ${MOST_PROPOSALS} actions at most.`)
      proposals.push({ tool: String(tool), args: toJson(args), reason: reason && String(reason), meta: toJson(meta) })
    },
    withdraw(actionId) {
      if (!waiting.some(({ id }) => id === actionId))
        throw new RangeError(`A step can withdraw only an action of its "waiting", and "${actionId}" is none.`)
      parts.withdrawnIds.push(actionId)
    },
    wake: (wake) => wakeChanges().set(wake),
    cancelWake: (id) => wakeChanges().cancel(id),
    requestTakeOver(why) {
      const reason = parseInput(reasonInput, why, 'The reason')
      if (!worker.isRunning) return
      buffer.flush()
      session.tell({ type: 'step_requested_take_over', stepId, reason })
    },
    ask(question) {
      const { deadline, ...content } = parseInput(stepQuestionInput, question)
      if (!worker.isRunning) return
      buffer.flush()
      session.tell({ type: 'step_asked', stepId, ...content, deadlineMs: deadline })
    },
    recommend(outcome, rationale = '') {
      if (outcomes.includes(outcome)) parts.recommendation = { outcome, rationale: String(rationale) }
      else log.warn({ sessionId: session.id, outcomes }, 'The agent recommended an outcome that it may not.')
    },
    permit(request) {
      buffer.flush()
      return permits.request(request, () => worker.observe())
    },
    report(activity) {
      const checked = parseInput(activityInput, activity)
      if (worker.isRunning)
        buffer.replace(`activity/${checked.id}`, { type: 'step_reported', stepId, activity: checked })
    },
    usage(usage) {
      if (worker.isRunning) buffer.replace('usage', { type: 'step_used', stepId, usage: parseInput(usageInput, usage) })
    },
    async remember(memo) {
      if (worker.isRunning) await session.report({ type: 'step_remembered', stepId, memo: toJson(memo) ?? null })
    },
  })
}
