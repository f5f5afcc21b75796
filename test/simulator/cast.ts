import type { Addendum } from '../../src/addenda/extension/vocabulary.ts'
import { ActionFailed, type Json, OutcomeUnknown, type Step, type Summarizer, type Tool } from '../../src/index.ts'
import type { Clock } from '../../src/runtime/clock.ts'
import type { Plugin } from '../../src/runtime/plugins/plugin.ts'
import type { Parts } from '../../src/runtime/start.ts'
import { heardIn } from './checkers/history.ts'
import { type Call, SECRET, type StepCall, type ToolCall } from './ledger.ts'
import { GUESS, PAT } from './people.ts'
import { CHECK, TOOLS } from './toolbox.ts'
import type { World } from './world.ts'

const PROPOSED = [...Object.keys(TOOLS), 'email', 'email', 'pay', 'unknown']
const PROPOSED_AT_DESK = [...PROPOSED, 'pay', 'pay', 'pay', 'pay', 'deploy']
const PROPOSED_AGAIN = ['read', 'pay', 'pay']
const WORK_MS = [0, 0, 100, 1000, 3000, 9000]
const HANG_MS = 200_000

const findStop = (text: string) =>
  text === 'please stop' || text.startsWith(GUESS) ? 'stop' : text.startsWith('stop, ') ? 'redirect' : 'none'

/** The agent, its tools and the judges of one process. They do as the dice say, and write down what they see and do. */
export function castOf(
  world: World,
  clock: Clock,
  process: number,
): Pick<Parts, 'agent' | 'judges' | 'localStopJudge' | 'plugins'> {
  const { plan, toolbox, castDice: dice } = world
  const { edges } = plan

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
    call.fault = edges ? dice.pick(['error', 'failed', 'unknown']) : 'error'
    if (call.fault === 'failed') return new ActionFailed(`${SECRET} fault`, { output: `${SECRET} ${call.mark}` })
    return call.fault === 'unknown' ? new OutcomeUnknown(`${SECRET} fault`) : new Error(`${SECRET} fault`)
  }

  function toolOf(name: string): Tool<{ to: number }> {
    const { expectedGate, ...declaration } = TOOLS[name] ?? {}
    return {
      ...declaration,
      ...(edges && {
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
          preview: edges && toolbox.previewOf(name),
        }
        world.ledgerOf(sessionId).runs.push(call)
        return observe(call, signal, async () => {
          if (dice.chance(0.5)) onInput(() => call.messages.push(...takeInput()))
          if (dice.chance(0.2)) write(`${SECRET} output ${call.mark}`)
          if (dice.chance(0.1)) progress(SECRET)
          await work(world.isCalm || dice.chance(0.95) ? dice.pick(WORK_MS) : HANG_MS, signal)
          if (dice.chance(0.1)) throw faultOf(call)
          return `${SECRET} ${call.mark}`
        })
      },
    }
  }

  function deedOf({ waiting }: Step): string {
    if (world.isCalm) return 'reply'
    const deed = plan.desk && waiting.length > 0 ? dice.weighted(plan.desk.meanwhileDeeds) : 'usual'
    return deed === 'usual' ? dice.weighted(plan.deeds) : deed
  }

  async function takeStep(step: Step, call: StepCall): Promise<void> {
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
    const deed = deedOf(step)
    // The same input always leads to the same question, so a repeat shows.
    const subject = step.results.length === 0 ? step.input[0]?.id : undefined
    if (deed === 'ask' && subject)
      step.ask({ text: `About ${subject}?`, options: ['Left', 'Right'], deadline: dice.pick(['20s', '3d', undefined]) })
    if (deed === 'consult' && subject)
      step.ask({ to: 'operators', text: `${SECRET} about ${subject}?`, options: ['Left', 'Right'], context: SECRET })
    await work(deed === 'hang' ? HANG_MS : dice.pick(WORK_MS), step.signal)
    write(' and so on')
    if (deed === 'throw') throw new Error(`${SECRET} cause`)
    if (deed === 'requestPerson') step.requestTakeOver(SECRET)
    if (deed === 'lookUp') propose(dice.pick(['read', 'search', 'crawl']), { to: 0, key: SECRET })
    if (deed === 'repeat') for (const { tool, args } of step.waiting) propose(tool, args)
    if (deed === 'replace') propose(dice.pick(step.waiting).tool, { to: 3 + dice.below(100), key: SECRET })
    if (deed === 'withdraw') call.withdrawnIds.push(dice.pick(step.waiting).actionId)
    for (const actionId of call.withdrawnIds) step.withdraw(actionId)
    if (deed === 'recommend') {
      call.recommends = true
      step.recommend('fixed', SECRET)
    }
    for (let left = deed === 'propose' ? dice.pick([1, 1, 1, 2, 3]) : 0; left > 0; left--) {
      const usual = plan.desk ? PROPOSED_AT_DESK : PROPOSED
      const tool = dice.pick(edges?.isRepetitive ? PROPOSED_AGAIN : edges ? [...usual, CHECK, CHECK] : usual)
      propose(tool, tool === 'unknown' ? {} : { to: dice.below(edges?.isRepetitive ? 1 : 2), key: SECRET })
    }
    if (plan.isReadBack) {
      const history = await step.history()
      const turn = history.findLast((entry) => entry.turn)?.turn
      const earlier = heardIn(history.filter((entry) => entry.turn !== turn))
      if (!step.signal.aborted) call.recalled = (step.summary?.text.slice(1).split('\n')[0] ?? '') + earlier
    }
    if (deed === 'permit') {
      const gate = dice.pick(['none', 'undo', 'approve'])
      const description = `${gate} ${world.newMark()}`
      if (await step.permit({ gate, description, args: SECRET }))
        world.ledgerOf(step.sessionId).permits.push({ description, granted: world.now() })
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

  const addenda: Plugin = {
    name: 'addenda',
    async addenda({ turn, people }, signal) {
      const to = turn?.startedBy ?? ''
      await work(dice.pick(WORK_MS), signal)
      const text = people.find(({ name }) => name === to)?.id === PAT.id ? 'By the way' : SECRET
      return { addenda: [{ id: `${turn?.id}-1`, to, text } as Addendum], suffix: `\n\n${text}` }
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
        const { input, results, answers, person, waiting } = step
        const call: StepCall = {
          mark: world.newMark(),
          began: world.now(),
          process,
          tokens: edges ? dice.pick([0, 50, 100]) : 0,
          messages: [...input],
          results,
          answers,
          text: '',
          person,
          waitingIds: waiting.map(({ actionId }) => actionId),
          proposed: [],
          withdrawnIds: [],
        }
        world.ledgerOf(step.sessionId).steps.push(call)
        return observe(call, step.signal, () => takeStep(step, call))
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
