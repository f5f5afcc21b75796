import type { TurnView } from '../../src/client/index.ts'
import { ActionFailed, type Json, OutcomeUnknown, type Step, type Summarizer, type Tool } from '../../src/index.ts'
import { heardIn } from './checkers/history.ts'
import type { Clock } from './clock.ts'
import { addendaAreOnIn, type Parts } from './internals.ts'
import type { Call, Ledger, StepCall, ToolCall } from './ledger.ts'
import { GUESS, PAT, SECRET } from './people.ts'
import { CHECK, TOOLS } from './toolbox.ts'
import { newWakeRequest, wakeInputOf } from './wake-requests.ts'
import type { World } from './world.ts'

const PROPOSED = [...Object.keys(TOOLS), 'email', 'email', 'pay', 'unknown']
const PROPOSED_AT_DESK = [...PROPOSED, 'pay', 'pay', 'pay', 'pay', 'deploy']
const PROPOSED_AGAIN = ['read', 'pay', 'pay']
const WORK_MS = [0, 0, 100, 1000, 3000, 9000]
const HANG_MS = 200_000

const findStop = (text: string) =>
  text === 'please stop' || text.startsWith(GUESS) ? 'stop' : text.startsWith('stop, ') ? 'redirect' : 'none'

/** The agent, its tools and the judges of one process. They do as the dice say, and write down what they see and do. */
export function agentPartsOf(
  world: World,
  clock: Clock,
  process: number,
): Pick<Parts, 'agent' | 'judges' | 'localStopJudge' | 'plugins'> {
  const { plan, toolbox, agentDice: dice } = world
  const { changes } = plan
  const ledgerOf = (sessionId: string) => world.ledgers.asKnownTo(process, sessionId)

  /** One in five carries on when it is aborted. */
  function work(ms: number, signal?: AbortSignal): Promise<void> | undefined {
    if (ms === 0) return undefined
    const heeded = dice.chance(0.8) ? signal : undefined
    return new Promise((resolve, reject) => {
      clock.after(ms, resolve)
      heeded?.addEventListener('abort', () => reject(heeded.reason))
    })
  }

  async function observe(call: Call, signal: AbortSignal, act: () => Promise<unknown>): Promise<unknown> {
    try {
      const value = await act()
      call.ending = 'returned'
      return value
    } catch (error) {
      call.ending = 'threw'
      throw error
    } finally {
      call.ended = world.now()
      call.wasAborted = signal.aborted
    }
  }

  function faultOf(call: ToolCall): Error {
    call.fault = changes ? dice.pick(['error', 'failed', 'unknown']) : 'error'
    if (call.fault === 'failed') return new ActionFailed(`${SECRET} fault`, { output: `${SECRET} ${call.mark}` })
    return call.fault === 'unknown' ? new OutcomeUnknown(`${SECRET} fault`) : new Error(`${SECRET} fault`)
  }

  function toolOf(name: string): Tool<{ to: number }> {
    const { expectedGate, ...declaration } = TOOLS[name] ?? {}
    return {
      ...declaration,
      ...(changes && {
        gate: (_, { mode }) => toolbox.gateOf(name, mode),
        preview: () => ({ kind: 'text', text: toolbox.previewOf(name) }),
      }),
      describe: ({ to }) => `${name} ${to}`,
      run(args, { sessionId, actionId, mode, signal, takeInput, onInput, write, progress }) {
        const call: ToolCall = {
          mark: world.newMark(),
          began: world.now(),
          process,
          actionId,
          args,
          messages: takeInput(),
          gate: toolbox.gateOf(name, mode),
          preview: changes && toolbox.previewOf(name),
        }
        ledgerOf(sessionId).runs.push(call)
        return observe(call, signal, async () => {
          if (dice.chance(0.5)) onInput(() => call.messages.push(...takeInput()))
          if (dice.chance(0.2)) write(`${SECRET} output ${call.mark}`)
          if (dice.chance(0.1)) progress(SECRET)
          await work(world.faultsEnded || dice.chance(0.95) ? dice.pick(WORK_MS) : HANG_MS, signal)
          if (dice.chance(0.1)) throw faultOf(call)
          return `${SECRET} ${call.mark}`
        })
      },
    }
  }

  function stepKindOf({ waiting }: Step): string {
    if (world.faultsEnded) return 'reply'
    const kind = plan.desk && waiting.length > 0 ? dice.weighted(plan.desk.meanwhileStepKinds) : 'usual'
    return kind === 'usual' ? dice.weighted(plan.stepKinds) : kind
  }

  async function takeStep(step: Step, call: StepCall, ledger: Ledger): Promise<void> {
    const write = (text: string) => {
      call.text += text
      step.write(text)
    }
    const propose = (tool: string, args: Json) => {
      call.proposed.push({ tool, args })
      step.propose(tool, args, { reason: SECRET })
    }
    write(call.mark)
    if (call.tokens > 0) step.usage({ inputTokens: call.tokens, outputTokens: 0 })
    if (dice.chance(0.1)) step.think(SECRET)
    if (dice.chance(0.4)) step.onInput(() => call.messages.push(...step.takeInput()))
    const kind = stepKindOf(step)
    // The same input always leads to the same question, so a repeat shows.
    const subject = step.results.length === 0 ? step.input[0]?.id : undefined
    if (kind === 'ask' && subject)
      step.ask({ text: `About ${subject}?`, options: ['Left', 'Right'], deadline: dice.pick(['20s', '3d', undefined]) })
    if (kind === 'consult' && subject)
      step.ask({ to: 'operators', text: `${SECRET} about ${subject}?`, options: ['Left', 'Right'], context: SECRET })
    if (kind === 'setWake') {
      // Only somebody who has spoken can have asked for a reminder.
      const request = newWakeRequest(world, dice, clock.now(), step.input.length > 0 && dice.chance(0.6))
      call.wakeSet = { ...request, id: step.wake(wakeInputOf(request)).id }
    }
    if (kind === 'cancelWake' && step.pendingWakes.length > 0) {
      call.cancelledWakeId = dice.pick(step.pendingWakes).id
      step.cancelWake(call.cancelledWakeId)
    }
    await work(kind === 'hang' ? HANG_MS : dice.pick(WORK_MS), step.signal)
    write(' and so on')
    if (kind === 'throw') throw new Error(`${SECRET} cause`)
    if (kind === 'requestPerson') step.requestTakeOver(SECRET)
    if (kind === 'lookUp') propose(dice.pick(['read', 'search', 'crawl']), { to: 0, key: SECRET })
    if (kind === 'repeat') for (const { tool, args } of step.waiting) propose(tool, args)
    if (kind === 'replace') propose(dice.pick(step.waiting).tool, { to: 3 + dice.below(100), key: SECRET })
    if (kind === 'withdraw') call.withdrawnIds.push(dice.pick(step.waiting).actionId)
    for (const actionId of call.withdrawnIds) step.withdraw(actionId)
    if (kind === 'recommend') {
      call.recommends = true
      step.recommend('fixed', SECRET)
    }
    for (let left = kind === 'propose' ? dice.pick([1, 1, 1, 2, 3]) : 0; left > 0; left--) {
      const usual = plan.desk ? PROPOSED_AT_DESK : PROPOSED
      const tool = dice.pick(changes?.isRepetitive ? PROPOSED_AGAIN : changes ? [...usual, CHECK, CHECK] : usual)
      propose(tool, tool === 'unknown' ? {} : { to: dice.below(changes?.isRepetitive ? 1 : 2), key: SECRET })
    }
    if (plan.isReadBack) {
      const history = await step.history()
      const turn = history.findLast((entry) => entry.turn)?.turn
      const earlier = heardIn(history.filter((entry) => entry.turn !== turn))
      if (!step.signal.aborted) call.recalled = (step.summary?.text.slice(1).split('\n')[0] ?? '') + earlier
    }
    if (kind === 'permit') {
      const gate = dice.pick(['none', 'undo', 'approve'])
      const description = `${gate} ${world.newMark()}`
      if (await step.permit({ gate, description, args: SECRET }))
        ledger.permits.push({ description, granted: world.now() })
      await work(dice.pick(WORK_MS), step.signal)
    }
  }

  const summarizer: Summarizer = {
    historyTokens: 200,
    async write({ earlier = ':', history, signal }) {
      await work(dice.pick(WORK_MS), signal)
      if (dice.chance(0.2)) throw new Error(`${SECRET} summary`)
      return earlier + heardIn(history)
    },
  }

  const addenda: Parts['plugins'][number] = {
    name: 'addenda',
    finisher: {
      isOn: (state) => addendaAreOnIn(state, undefined),
      timeLimitMs: 40_000,
      async finish({ turn, people }, reply, signal) {
        const to = turn?.startedBy ?? ''
        await work(dice.pick(WORK_MS), signal)
        const text = people.find(({ name }) => name === to)?.id === PAT.id ? 'By the way' : SECRET
        const addenda = [{ id: `${turn?.id}-1`, to, text } as TurnView['addenda'][number]]
        return { command: { type: 'addenda_written', ...reply, written: { addenda, markdown: `\n\n${text}` } } }
      },
    },
  }

  function judge<Finding>(find: () => Finding): Finding | Promise<Finding> {
    if (!plan.hasSlowJudges) return find()
    if (dice.chance(0.05)) throw new Error(`${SECRET} judge`)
    return Promise.resolve(work(dice.pick([0, 100, 2000, 2000, 6000]))).then(find)
  }

  return {
    agent: {
      name: 'dice',
      ...plan.agent,
      tools: Object.fromEntries([...Object.keys(TOOLS), CHECK].map((name) => [name, toolOf(name)])),
      summarizer: plan.isReadBack ? summarizer : undefined,
      step(step) {
        const { input, results, answers, wakes, person, waiting } = step
        const call: StepCall = {
          mark: world.newMark(),
          began: world.now(),
          process,
          tokens: changes ? dice.pick([0, 50, 100]) : 0,
          messages: [...input],
          results,
          answers,
          wakes,
          text: '',
          person,
          waitingIds: waiting.map(({ actionId }) => actionId),
          proposed: [],
          withdrawnIds: [],
        }
        const ledger = ledgerOf(step.sessionId)
        ledger.steps.push(call)
        return observe(call, step.signal, () => takeStep(step, call, ledger))
      },
    },
    plugins: plan.desk?.hasAddenda ? [addenda] : [],
    localStopJudge: findStop,
    judges: {
      pause: () => 2000,
      stop: (text) => judge(() => findStop(text)),
      relation: (action, reply) =>
        judge(() => {
          const relation = reply.includes('instead') ? 'change' : reply === 'yes' ? 'assent' : 'unrelated'
          world.findings.push({ plan: action, reply, relation, found: world.now() })
          return relation
        }),
    },
  }
}
