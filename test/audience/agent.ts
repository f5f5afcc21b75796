import {
  ActionFailed,
  type Agent,
  type HistoryEntry,
  type Judges,
  OutcomeUnknown,
  type Step,
  type Tool,
} from '../../src/index.ts'
import type { VirtualClock } from '../../src/testing/index.ts'
import { CURRENCY, own, PARTICIPANTS, secret, shared, wordsIn } from './markers.ts'

const ARGS = { key: secret('args') }
const PREVIEW = { kind: 'text', text: secret('preview') } as const
export const BUDGETS = { turn: { tokens: 1000 }, session: { cost: 1000 }, participantDay: { tokens: 1500 } }
/** A message is for everybody, so it calls these by other names. */
const SECRET_NAMES: Partial<Record<string, string>> = {
  undescribed: secret('undescribedTool'),
  private: secret('privateTool'),
}

function toolsOn(clock: VirtualClock): Record<string, Tool> {
  let readings = 0
  const base: Tool = {
    participants: true,
    describe: () => `do ${shared('description')}`,
    preview: () => PREVIEW,
    async run(_, { write, progress, signal }) {
      write(secret('liveOutput'))
      progress(secret('progress'))
      await clock.sleep('2s', signal)
      return secret('output')
    },
  }
  return {
    refund: { ...base, gate: 'approve' },
    email: base,
    worded: {
      ...base,
      participants: false,
      describe: () => secret('operatorsDescription'),
      describeForParticipants: () => shared('wording'),
    },
    reworded: {
      ...base,
      gate: 'approve',
      describe: (args) => `${secret('operatorsDescription')} ${JSON.stringify(args)}`,
      describeForParticipants: () => shared('wording'),
    },
    [secret('undescribedTool')]: { ...base, describe: undefined, gate: 'approve' },
    [secret('privateTool')]: { ...base, participants: false, describe: () => secret('privateDescription') },
    invalid: { ...base, describe: () => fail(secret('invalidCall')) },
    failing: { ...base, gate: 'none', run: () => fail(secret('toolFault')) },
    check: {
      ...base,
      gate: 'none',
      run: () => Promise.reject(new ActionFailed(secret('toolFault'), { output: secret('failedOutput') })),
    },
    lost: { ...base, gate: 'none', run: () => Promise.reject(new OutcomeUnknown(secret('unknownOutcome'))) },
    quick: { ...base, gate: 'none', run: () => secret('output') },
    again: { ...base, gate: 'none', run: () => secret('output') },
    // It reads one way when it is proposed, and another from when it is about to start.
    changing: {
      ...base,
      describe: () => (readings++ % 3 === 0 ? secret('operatorsDescription') : secret('newDescription')),
      describeForParticipants: () => shared('wording'),
      preview: () => (readings % 3 === 1 ? PREVIEW : { kind: 'text', text: secret('newPreview') }),
    },
    deaf: { ...base, gate: 'none', run: () => clock.sleep('3s').then(() => secret('lateOutput')) },
    crawl: { ...base, gate: 'none', whileBusy: 'parallel', idempotent: true },
    listening: {
      ...base,
      gate: 'none',
      whileBusy: 'extend',
      run(args, context) {
        context.onInput(context.takeInput)
        return base.run(args, context)
      },
    },
  }
}

function fail(message: string): never {
  throw new Error(message)
}

const participantOf = ({ person }: Step) => PARTICIPANTS.find((who) => person.id === own(who, 'id'))

function deedsOf(step: Step, clock: VirtualClock): Record<string, (what: string) => unknown> {
  const who = participantOf(step)
  return {
    propose: (tool) =>
      step.propose(SECRET_NAMES[tool] ?? tool, ARGS, { reason: secret('reason'), meta: secret('meta') }),
    withdraw: () => step.waiting.map(({ actionId }) => step.withdraw(actionId)),
    work: () => clock.sleep('2s', step.signal),
    spend: (tokens) => step.usage({ inputTokens: Number(tokens), outputTokens: 0 }),
    pay: (amount) =>
      step.usage({ inputTokens: 0, outputTokens: 0, cost: { amount: Number(amount), currency: CURRENCY } }),
    listen: () => step.onInput(step.takeInput),
    fail: () => fail(secret('cause')),
    remind: (delay) => step.wake({ in: `${delay}s`, note: who ? own(who, 'reminder') : secret('operatorsReminder') }),
    watch: () => step.wake({ in: '1s', every: '1m', note: secret('wakeNote'), reminder: false }),
    unwake: () => step.pendingWakes.map(({ id }) => step.cancelWake(id)),
    recommend: () => step.recommend('fixed', secret('recommendation')),
    requestPerson: () => step.requestTakeOver(secret('takeOverReason')),
    ask: () =>
      step.ask({
        text: who ? own(who, 'question') : secret('operatorsQuestion'),
        options: [who ? own(who, 'option') : secret('operatorsQuestion'), 'Other'],
        deadline: '20s',
      }),
    consult: () =>
      step.ask({
        to: 'operators',
        text: secret('staffQuestion'),
        context: secret('staffContext'),
        options: [secret('staffOption'), 'Other'],
      }),
    permit: (wording) =>
      step.permit({
        tool: wording ? 'permit' : secret('permitTool'),
        description: secret('permitDescription'),
        participantDescription: wording ? shared('permit') : undefined,
        args: ARGS,
        reason: secret('reason'),
        preview: PREVIEW,
        outcome: Promise.resolve(secret('permitOutput')),
      }),
    async ponder() {
      step.think(secret('thought'))
      const details = [{ kind: 'text', text: secret('activityDetails') } as const]
      step.report({ id: 'plan', kind: 'plan', title: secret('activity'), state: 'done', details })
      step.usage({ inputTokens: 1, outputTokens: 1, cost: { amount: 1, currency: CURRENCY } })
      await step.remember(secret('memo'))
    },
  }
}

/** Like a careless model, it repeats all that was said in its history, which so must hold no note of anybody else's. */
async function repeatHistory(step: Step): Promise<void> {
  if (step.people.every(({ role }) => role === 'operator')) return
  const isForAgent = (entry: HistoryEntry) =>
    entry.type === 'answer' || entry.type === 'remark' || (entry.type === 'wake' && entry.for === step.person.name)
  const said = (await step.history()).flatMap((entry) => (isForAgent(entry) ? [] : wordsIn(entry.text ?? '')))
  const theirNote = own(participantOf(step) ?? '', 'note')
  step.write([...new Set(said)].filter((word) => word !== theirNote).join(' '))
}

/** An agent that does what a message names, such as `!propose:refund`, and fills every field with its marker. */
export function markingAgent(clock: VirtualClock): Agent {
  let summaries = 0
  return {
    name: 'marking',
    tools: toolsOn(clock),
    summarizer: {
      historyTokens: 100,
      write({ usage }) {
        usage({ inputTokens: 1, outputTokens: 1, cost: { amount: 1, currency: CURRENCY } })
        return summaries++ % 2 === 0 ? secret('summary') : fail(secret('summaryFault'))
      },
    },
    async step(step) {
      step.write(`Here is ${shared('reply')}. `)
      await repeatHistory(step)
      const deeds = deedsOf(step, clock)
      if (step.results.some(({ tool }) => tool === 'again')) deeds.propose?.('again')
      for (const [, deed = '', what = ''] of step.text.matchAll(/!(\w+):?(\w*)/g)) await deeds[deed]?.(what)
    },
  }
}

export function markingJudges(clock: VirtualClock): Judges {
  const basis = secret('stopBasis')
  return {
    pause: () => 1000,
    stop(text) {
      const finding = text.includes('halt') ? 'stop' : text.includes('rather') ? 'redirect' : 'none'
      return text.includes('slowly') ? clock.sleep('1s').then(() => ({ finding, basis })) : { finding, basis }
    },
    relation: (_, reply) => ({
      finding: reply.includes('instead') ? 'change' : 'unrelated',
      basis: secret('relationBasis'),
    }),
  }
}
