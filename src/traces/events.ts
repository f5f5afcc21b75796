// Which spans each event begins and ends. Every attribute is a number, an id that the runtime made, a name from the
// program or a word from a fixed list. No field that can hold somebody's text is read.

import { toMs } from '../core/time.ts'
import { runKey } from '../core/work.ts'
import type { EventType, SessionEvent } from '../extended-core.ts'
import { type CommitTrace, gateKey, type Wait } from './commit-trace.ts'
import { batchTimesOf, timeAttributes, timeBefore } from './turn-time.ts'

type Handlers = { [Type in EventType]?: (trace: CommitTrace, event: SessionEvent<Type>) => void }

const TOOL_NAME = /^[\w.-]{1,128}$/

/** A turn's span starts with its first message, since that is when its person began to wait. */
function beginTurn(trace: CommitTrace, event: SessionEvent<'turn_started' | 'turn_resumed'>): void {
  const { commit, nowMs } = trace
  const { name } = trace.surroundings.agent
  const isRetry = event.type === 'turn_resumed'
  const later = isRetry ? [] : commit.events.filter(({ seq }) => seq > event.seq)
  const { messageIds = [], answers = [], wakes } = later.find((each) => each.type === 'step_started') ?? {}
  const time = timeBefore(batchTimesOf(commit, messageIds, nowMs), nowMs)
  const attributes = {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': name,
    'turnwise.turn.id': event.turnId,
    'turnwise.turn.cause': isRetry ? 'retry' : wakes ? 'wake' : messageIds.length > 0 ? 'message' : 'answer',
  }
  trace.time = time
  trace.turn = trace.begin(undefined, event.turnId, `invoke_agent ${name}`, attributes, {
    startMs: nowMs - time.waitedMs - time.queuedMs,
    links: trace.originsOf([...messageIds, ...answers.map(({ questionId }) => questionId)]),
  })
}

/** Until its delivery nobody knows which turn a batch is for, so its spans are written only then. */
function deliver(trace: CommitTrace, { messageIds = [] }: { messageIds?: string[] }): void {
  const { commit, turn, spans, nowMs } = trace
  if (!turn) return
  for (const { openedMs, closedMs, ids } of batchTimesOf(commit, messageIds, nowMs)) {
    const attributes = { 'turnwise.waiting_for': 'batch' satisfies Wait, 'turnwise.batch.messages': ids.length }
    trace.begin(turn, 'batch', 'wait batch', attributes, { startMs: openedMs, links: trace.originsOf(ids) })
    spans.end('batch', closedMs)
    if (closedMs === nowMs) continue
    trace.begin(turn, 'queue', 'queue', {}, { startMs: closedMs })
    spans.end('queue', nowMs)
  }
}

function beginGate(trace: CommitTrace, actionId: string, wait: Wait): void {
  trace.end(gateKey(actionId), 'voided')
  trace.beginWait(trace.spans.get(actionId), gateKey(actionId), wait)
}

const turnHandlers: Handlers = {
  turn_started: beginTurn,
  turn_resumed: beginTurn,
  step_started(trace, event) {
    deliver(trace, event)
    trace.beginUnder(trace.turn, event.stepId, 'step', {
      'turnwise.step.id': event.stepId,
      'turnwise.step.parallel': event.roundId !== undefined,
    })
  },
  step_took_input: deliver,
  usage_reported({ spans, commit }, { stepId, usage }) {
    const { turn } = commit.before
    const step = spans.get(stepId)
    if (!turn || !step) return
    // Each report has the step's whole usage so far, so the turn gains what is new in it.
    for (const [tokens, count] of Object.entries({ input: usage.inputTokens, output: usage.outputTokens })) {
      const [ofStep, ofTurn] = [`turnwise.step.${tokens}_tokens`, `gen_ai.usage.${tokens}_tokens`]
      const more = count - Number(step.attributes[ofStep] ?? 0)
      spans.annotate(stepId, { [ofStep]: count })
      spans.annotate(turn.id, { [ofTurn]: Number(spans.get(turn.id)?.attributes[ofTurn] ?? 0) + more })
    }
  },
  step_ended: (trace, { stepId, state, reason }) => trace.end(stepId, reason ?? state),
  turn_ended(trace, { turnId, state }) {
    const turn = trace.spans.get(turnId)
    if (turn && trace.time) trace.spans.annotate(turnId, timeAttributes(trace.time, turn.startMs, trace.nowMs))
    trace.time = null
    trace.end(turnId, state)
  },
  summary_failed(trace) {
    for (const key of trace.spans.keys) if (trace.spans.get(key)?.name === 'summary') trace.end(key, 'failed')
  },
}

const actionHandlers: Handlers = {
  action_proposed(trace, { actionId, stepId, tool, gate, permit }) {
    // A model can call a tool by any name, and so put anything into one. A permit's tool is named by the agent's code.
    const isKnown = permit ? TOOL_NAME.test(tool) : Object.hasOwn(trace.surroundings.agent.tools ?? {}, tool)
    const name = isKnown ? tool : 'unknown'
    trace.beginUnder(permit ? trace.spans.get(stepId) : trace.turn, actionId, `action ${name}`, {
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': actionId,
      'turnwise.action.gate': gate,
    })
  },
  undo_window_opened(trace, { actionIds, waitsFor }) {
    for (const id of actionIds) beginGate(trace, id, waitsFor === 'button' ? 'approval' : 'undo_window')
  },
  approval_requested: (trace, { actionId }) => beginGate(trace, actionId, 'approval'),
  actions_held(trace, { actionIds }) {
    for (const id of actionIds) trace.end(gateKey(id), 'held')
  },
  undo_window_voided(trace, { actionIds }) {
    for (const id of actionIds) trace.end(gateKey(id), 'voided')
  },
  action_passed(trace, { actionId, via }) {
    trace.spans.annotate(actionId, { 'turnwise.action.passed_by': via })
    trace.end(gateKey(actionId), 'passed')
  },
  action_started(trace, event) {
    const { actionId, run, rerun } = event
    deliver(trace, event)
    if (rerun === 'restart') trace.endChildren(actionId, 'restart')
    const action = trace.spans.get(actionId)
    if (!action) return
    const name = String(action.attributes['gen_ai.tool.name'])
    trace.begin(action, runKey(actionId, run), `execute_tool ${name}`, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': actionId,
      'gen_ai.tool.type': 'function',
    })
  },
  action_took_input: deliver,
  run_ended: (trace, { actionId, run, outcome }) => trace.end(runKey(actionId, run), outcome.state),
  action_sent_back: (trace, { actionId }) => trace.endChildren(actionId, 'sent_back'),
  action_cut_off: (trace, { actionId }) => trace.endChildren(actionId, 'cut_off'),
  action_settled(trace, { actionId, state }) {
    trace.endChildren(actionId, state)
    trace.end(actionId, state)
  },
}

const peopleHandlers: Handlers = {
  message_received: (trace, { id }) => trace.noteOrigin(id, trace.surroundings.senderOf(id)),
  question_asked(trace, { question }) {
    if (question.turnId !== undefined) trace.beginWait(trace.turn, question.id, 'question')
  },
  question_answered(trace, { answer: { questionId } }) {
    trace.noteOrigin(questionId, trace.spans.get(questionId))
    trace.end(questionId, 'answered')
  },
  question_expired: (trace, { questionId }) => trace.end(questionId, 'expired'),
  question_withdrawn: (trace, { questionId }) => trace.end(questionId, 'withdrawn'),
  session_paused: (trace, { reason }) =>
    trace.beginWait(trace.turn, 'pause', 'pause', { 'turnwise.pause.reason': reason }),
  session_resumed: (trace) => trace.end('pause', 'resumed'),
  take_over_requested: (trace) => trace.beginWait(trace.turn, 'person', 'person'),
  taken_over(trace) {
    // It belongs to the turn that it interrupts, or else to the one that asked for it.
    const request = trace.spans.get('person')
    const askingTurn = request?.parentId ? { ...request, spanId: request.parentId } : undefined
    trace.end('person', 'taken_over')
    trace.beginWait(trace.turn ?? askingTurn, 'take_over', 'take_over')
  },
  given_back(trace) {
    trace.end('person', 'declined')
    trace.end('take_over', 'given_back')
  },
}

const HANDLERS: Handlers = { ...turnHandlers, ...actionHandlers, ...peopleHandlers }

function handle<Type extends EventType>(trace: CommitTrace, event: SessionEvent<Type>): void {
  HANDLERS[event.type]?.(trace, event)
}

export function followCommit(trace: CommitTrace): void {
  for (const event of trace.commit.events) {
    trace.nowMs = toMs(event.at)
    handle(trace, event)
  }
  trace.followState()
}
