import { parse } from 'yaml'
import { z } from 'zod'
import type { Agent, Gate, HistoryEntry, Judges, Message, Step, Tool } from '../../../src/index.ts'
import { judgePause, judgeRelation, judgeStop } from '../../../src/judges/index.ts'
import type { VirtualClock } from '../../../src/testing/index.ts'
import { quote, shortId } from './changes.ts'
import type { JudgeSetup, Setup, ToolSetup } from './setup.ts'

type Print = (line: string) => void

const BUILT_IN_JUDGES = { stop: judgeStop, relation: judgeRelation, pause: judgePause }

const listMessages = (messages: Message[]) =>
  messages
    .map(({ text, attachments }) => [quote(text), ...attachments.map(({ name }) => `+${name}`)].join(' '))
    .join(', ')

/** The agent, tools and judges that a setup describes. Each prints what it really sees and does. */
export function castOf(setup: Setup, clock: VirtualClock, print: Print): { agent: Agent; judges: Partial<Judges> } {
  const tools = Object.entries(setup.tools).map(([name, tool]) => [name, toolOf(name, tool, clock, print)])
  const judges = Object.entries(setup.judges).map(([name, judge]) => [name, judgeOf(name, judge, clock)])
  const agent: Agent = {
    name: 'scripted',
    ...setup.agent,
    tools: Object.fromEntries(tools),
    async step(step) {
      const who = step.purpose === 'parallel' ? 'parallel agent' : 'agent'
      print(`${who} gets ${describeInput(step)}`)
      step.signal.addEventListener('abort', () => print(`${who} is aborted`))
      for (const move of (setup.steps.shift() ?? 'write OK.').split('; ')) await makeMove(step, move, clock, print)
    },
  }
  return { agent, judges: Object.fromEntries(judges) }
}

function describeInput({ input, results, answers, wakes }: Step): string {
  const settled = results.map(({ actionId, state, output, reason }) => {
    const detail = state === 'done' ? output : state === 'failed' || state === 'rejected' ? reason : undefined
    return `${shortId(actionId)} ${state}${detail === undefined ? '' : ` ${quote(detail)}`}`
  })
  const answered = answers.map(
    ({ questionId, choice, text, late }) =>
      `${shortId(questionId)} answered ${choice ?? quote(text)}${late ? ' (late)' : ''}`,
  )
  const woken = wakes.map(
    ({ note, late, told }) => `wake ${quote(note)}${late ? ' (late)' : ''}${told ? ' (told)' : ''}`,
  )
  return [...settled, ...answered, ...woken, listMessages(input)].filter(Boolean).join(', ') || 'nothing'
}

function describeEntry(entry: HistoryEntry): string {
  if (entry.type === 'answer') return `answer ${entry.choice ?? quote(entry.text)}`
  if (entry.type === 'wake') return `wake ${quote(entry.text)}`
  if (entry.type === 'message')
    return `${entry.author} ${quote(entry.text)}${entry.state === 'delivered' ? '' : ` (${entry.state})`}`
  const actions = entry.actions.map(({ actionId, state }) => ` [${shortId(actionId)} ${state}]`)
  return `agent ${quote(entry.text)}${entry.state === 'done' ? '' : ` (${entry.state})`}${actions.join('')}`
}

async function makeMove(step: Step, move: string, clock: VirtualClock, print: Print): Promise<unknown> {
  const [, verb, rest = ''] = /^(\S+) ?(.*)$/.exec(move) ?? []
  const [, first = '', others = ''] = /^(\S+) ?(.*)$/.exec(rest) ?? []
  switch (verb) {
    case 'write':
      return step.write(rest)
    case 'work':
      return clock.sleep(rest, step.signal)
    case 'work-deaf':
      return clock.sleep(rest)
    case 'listen':
      return step.onInput(() => print(`agent takes ${listMessages(step.takeInput())}`))
    case 'propose': {
      const [what, reason] = others.split(' because ')
      return step.propose(first, what ? { what } : {}, { reason })
    }
    case 'permit': {
      const subject = others.startsWith('$ ') ? { command: others.slice(2) } : undefined
      const isAllowed = await step.permit({ gate: first as Gate, description: others, subject })
      return print(`agent ${isAllowed ? 'may' : 'may not'} ${others}`)
    }
    case 'withdraw':
      return step.withdraw(step.waiting.find(({ actionId }) => shortId(actionId) === first)?.actionId ?? first)
    case 'request-person':
      return step.requestTakeOver(rest)
    case 'whose':
      return print(`it is ${step.person.name}'s turn`)
    case 'consult':
    case 'ask': {
      const [question = '', deadline] = rest.split(' within ')
      const [text = '', ...options] = question.split(' | ')
      return step.ask({ text, options, deadline, to: verb === 'consult' ? 'operators' : undefined })
    }
    case 'wake':
      return step.wake(parse(rest))
    case 'unwake':
      return step.cancelWake(step.pendingWakes.find(({ note }) => note === rest)?.id ?? rest)
    case 'nothing':
      return
    case 'use':
      return step.usage({ inputTokens: Number(first), outputTokens: 0 })
    case 'recommend':
      return step.recommend(first, others)
    case 'recall':
      return print(['agent recalls', ...(await step.history()).map(describeEntry)].join('\n'))
    case 'throw':
      throw new Error(rest)
    default:
      return print(`!! There is no move "${move}".`)
  }
}

function toolOf(name: string, setup: ToolSetup, clock: VirtualClock, print: Print): Tool<{ what: string }> {
  const { takes, fails, returns, listens, deaf, shows, shell, confinement, ...declared } = setup
  return {
    ...declared,
    input: z.object({ what: z.string({ error: 'is missing' }) }),
    gate: () => setup.gate,
    ...(confinement && { confinement: () => setup.confinement }),
    ...(shell && { subject: ({ what }) => ({ command: what }) }),
    describe: ({ what }) => `${name} ${what}`,
    preview: () =>
      setup.shows ? { kind: 'text', text: setup.shows === 'time' ? `${clock.now()}` : setup.shows } : undefined,
    async run({ what }, { signal, takeInput, onInput }) {
      const taken = listens ? takeInput() : []
      print(`TOOL RUNS: ${name} ${what}${taken.length > 0 ? `, with ${listMessages(taken)}` : ''}`)
      signal.addEventListener('abort', () => print(`tool is aborted: ${name} ${what}`))
      if (listens) onInput(() => print(`tool takes ${listMessages(takeInput())}`))
      if (takes) await clock.sleep(takes, deaf ? undefined : signal)
      if (fails) throw new Error(fails)
      return returns && [returns, ...taken.map(({ text }) => text)].join(' + ')
    },
  }
}

function judgeOf(name: string, { finds, takes, fails }: JudgeSetup, clock: VirtualClock) {
  const judge = (...args: unknown[]) => {
    if (fails) throw new Error(fails)
    return finds ?? Reflect.apply(BUILT_IN_JUDGES[name as keyof Judges], undefined, args)
  }
  return takes ? (...args: unknown[]) => clock.sleep(takes).then(() => judge(...args)) : judge
}
