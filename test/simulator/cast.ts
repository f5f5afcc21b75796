import type { Gate, Step, Summarizer, Tool } from '../../src/index.ts'
import type { Clock } from '../../src/runtime/clock.ts'
import type { Parts } from '../../src/runtime/start.ts'
import { deliveredIn } from './checkers/history.ts'
import { type Call, SECRET, type StepCall, type ToolCall } from './ledger.ts'
import type { World } from './world.ts'

type Declaration = Pick<Tool, 'gate' | 'estimate' | 'idempotent' | 'whileBusy'>

export const TOOLS: Record<string, Declaration & { expectedGate: Gate }> = {
  read: { expectedGate: 'none', gate: 'none', idempotent: true },
  search: { expectedGate: 'none', gate: 'none', whileBusy: 'restart' },
  crawl: { expectedGate: 'none', gate: 'none', whileBusy: 'parallel' },
  email: { expectedGate: 'undo' },
  save: { expectedGate: 'undo', idempotent: true, whileBusy: 'extend' },
  pay: { expectedGate: 'approve', gate: 'approve' },
  deploy: { expectedGate: 'approve', estimate: '1m' },
}

const PROPOSED = [...Object.keys(TOOLS), 'email', 'email', 'pay', 'unknown']
const WORK_MS = [0, 0, 100, 1000, 3000, 9000]
const HANG_MS = 200_000

const findStop = (text: string) => (text === 'please stop' ? 'stop' : text.startsWith('stop, ') ? 'redirect' : 'none')

/** The agent, its tools and the judges of one process. They do as the dice say, and write down what they see and do. */
export function castOf(world: World, clock: Clock): Pick<Parts, 'agent' | 'judges' | 'localStopJudge'> {
  const { plan, castDice: dice } = world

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

  function toolOf(name: string, { expectedGate, ...declaration }: (typeof TOOLS)[string]): Tool<{ to: number }> {
    return {
      ...declaration,
      describe: ({ to }) => `${name} ${to}`,
      run(args, { sessionId, actionId, signal, takeInput, onInput, write, progress }) {
        const call: ToolCall = { mark: world.newMark(), began: world.now(), actionId, args, messages: takeInput() }
        world.ledgerOf(sessionId).runs.push(call)
        return observe(call, signal, async () => {
          if (dice.chance(0.5)) onInput(() => call.messages.push(...takeInput()))
          if (dice.chance(0.2)) write(`${SECRET} output ${call.mark}`)
          if (dice.chance(0.1)) progress(SECRET)
          await work(world.isCalm || dice.chance(0.95) ? dice.pick(WORK_MS) : HANG_MS, signal)
          if (dice.chance(0.1)) throw new Error(`${SECRET} fault`)
          return `${SECRET} ${call.mark}`
        })
      },
    }
  }

  async function takeStep(step: Step, call: StepCall): Promise<void> {
    const write = (text: string) => {
      call.text += text
      step.write(text)
    }
    write(call.mark)
    if (dice.chance(0.1)) step.think(SECRET)
    if (dice.chance(0.4)) step.onInput(() => call.messages.push(...step.takeInput()))
    const deed = world.isCalm ? 'reply' : dice.weighted(plan.deeds)
    // The same input always leads to the same question, so a repeat shows.
    const subject = step.results.length === 0 ? step.input[0]?.id : undefined
    if (deed === 'ask' && subject)
      step.ask({ text: `About ${subject}?`, options: ['Left', 'Right'], deadline: dice.pick(['20s', '3d', undefined]) })
    await work(deed === 'hang' ? HANG_MS : dice.pick(WORK_MS), step.signal)
    write(' and so on')
    if (deed === 'throw') throw new Error(`${SECRET} cause`)
    if (deed === 'recommend') {
      call.recommends = true
      step.recommend('fixed', SECRET)
    }
    for (let left = deed === 'propose' ? dice.pick([1, 1, 1, 2, 3]) : 0; left > 0; left--) {
      const tool = dice.pick(PROPOSED)
      step.propose(tool, tool === 'unknown' ? {} : { to: dice.below(2), key: SECRET }, { reason: SECRET })
    }
    if (plan.isReadBack) {
      const history = await step.history()
      const turn = history.findLast((entry) => entry.turn)?.turn
      const earlier = deliveredIn(history.filter((entry) => entry.turn !== turn))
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
      return earlier + deliveredIn(history)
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
      tools: Object.fromEntries(Object.entries(TOOLS).map(([name, tool]) => [name, toolOf(name, tool)])),
      summarizer: plan.isReadBack ? summarizer : undefined,
      step(step) {
        const { input, results, answers } = step
        const call: StepCall = {
          mark: world.newMark(),
          began: world.now(),
          messages: [...input],
          results,
          answers,
          text: '',
        }
        world.ledgerOf(step.sessionId).steps.push(call)
        return observe(call, step.signal, () => takeStep(step, call))
      },
    },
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
