import { MODES, STRATEGIES } from '../../src/core/vocabulary.ts'
import type { Person, Runtime } from '../../src/index.ts'
import type { MessageInput } from '../../src/runtime/inputs.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { HeldUnstored } from '../../src/runtime/sessions/unstored-stops.ts'
import type { Dice } from './dice.ts'
import { type Input, type Ledger, SECRET, type SlowMessage } from './ledger.ts'
import type { Move } from './plan.ts'
import type { Node, World } from './world.ts'

export const ANN: Person = { id: 'ann', name: 'ann', role: 'operator' }
export const PAT: Person = { id: 'pat', name: 'pat', role: 'participant' }
const BOB: Person = { id: 'bob', name: 'bob', role: 'operator' }
const PEOPLE: Person[] = [ANN, PAT, BOB, { id: 'kim', name: 'kim', role: 'participant' }]
/** One has an operator's name and even her id, and one the customer's name. */
const NAMESAKES: Person[] = [
  { ...ANN, role: 'participant' },
  { ...PAT, id: 'another pat' },
]

/** It reads as a stop, and may as well be a request. */
export const GUESS = 'kill the process'

export const SENDING: Move[] = [
  'say',
  'correct',
  'assent',
  'typeStop',
  'guessStop',
  'redirect',
  'typeCode',
  'resend',
  'arrive',
]
const TALKING: Move[] = ['say', 'correct', 'edit', 'withdraw', 'typing']
const STAFF_WORK: Move[] = ['approve', 'reject', 'typeCode', 'takeOver', 'giveBack', 'leaveNote']

function personFor({ plan: { desk, edges, crowd }, peopleDice: dice }: World, move: Move): Person {
  if (edges && ['approve', 'revoke', 'setMode', 'resume'].includes(move) && dice.chance(0.6)) return ANN
  if (desk?.hasNamesakes && dice.chance(0.25)) return dice.pick(NAMESAKES)
  if (desk && TALKING.includes(move) && dice.chance(desk.customerShare)) return PAT
  if (desk && STAFF_WORK.includes(move) && dice.chance(0.8)) return dice.pick([ANN, BOB])
  return dice.pick(PEOPLE.slice(0, crowd))
}

/** Mostly one that fits, sometimes any: people press stale buttons too. */
function choose<Item>(dice: Dice, items: Item[], fits: (item: Item) => boolean): Item | undefined {
  const fitting = dice.chance(0.9) ? items.filter(fits) : items
  return fitting.length > 0 ? dice.pick(fitting) : undefined
}

/** Somebody does something, and doesn't wait for the answer. */
export function makeMove(
  world: World,
  node: Node,
  ledger: Ledger,
  move: Move,
  person?: Person,
  given: Pick<Input, 'slow' | 'target'> = {},
): void {
  const by = person ?? personFor(world, move)
  if (move === 'stopUnstored') {
    world.strike(world.plan.nodes > 1 && world.peopleDice.chance(0.5) ? 'disconnect' : 'failCommits', node)
    makeMove(world, node, ledger, world.peopleDice.pick(['stop', 'typeStop', 'reject', 'pause']), by)
  } else if (move === 'sendSlowly') sendSlowly(world, ledger, by)
  else issue(world, node, ledger, { move, by, issued: world.now(), process: node.serial, ...given })
}

function issue(world: World, node: Node, ledger: Ledger, input: Input): void {
  const command = commandFor(world, node.runtime, ledger, input)
  if (!command) return
  ledger.inputs.push(input)
  command.then(
    () => {
      input.answered = world.now()
    },
    (error) => {
      world.tolerate(error)
      if (error instanceof HeldUnstored) input.held = world.now()
      // A database across a network may have committed what it then failed to confirm.
      if (world.plan.nodes > 1 && [undefined, 'store_failed', 'closed'].includes(error.code)) return
      input.answered = world.now()
      input.refusal = error.code ?? 'a bug'
    },
  )
}

/** A large message on a slow link, which a stop can overtake. */
function sendSlowly(world: World, ledger: Ledger, by: Person): void {
  const { peopleDice: dice, clock } = world
  const written = world.now()
  const slow: SlowMessage = { id: `slow${written.order}.`, by, written, isDated: dice.chance(0.5) }
  ledger.underWay.add(slow)
  clock.after(dice.pick([1000, 5000, 15_000]), () => {
    const node = world.anyNode()
    ledger.underWay.delete(slow)
    if (node) makeMove(world, node, ledger, 'arrive', by, { slow })
  })
}

function commandFor(world: World, runtime: Runtime, ledger: Ledger, input: Input): Promise<unknown> | undefined {
  const { peopleDice: dice, plan } = world
  const { sessionId, view, inputs } = ledger
  const { move, by } = input
  const fresh = `m${inputs.length}.`
  const about = <Item extends { id: string }>(
    items: Item[],
    fits: (item: Item) => boolean,
    command: (id: string) => Promise<unknown>,
  ) => {
    input.target ??= choose(dice, items, fits)?.id
    return input.target === undefined ? undefined : command(input.target)
  }
  const aboutMessage = (command: (id: string) => Promise<unknown>) =>
    about(view.messages, ({ state }) => state === 'batching' || state === 'queued' || state === 'held', command)
  const aboutAction = (command: (id: string) => Promise<unknown>) =>
    about(view.actions, ({ endedAt, startedAt }) => !endedAt && !startedAt, command)
  async function send(text: string, id = fresh) {
    const whileBusy = dice.chance(0.35) ? dice.pick(STRATEGIES) : undefined
    const message: MessageInput = { id, text, whileBusy, now: dice.chance(0.5), reportsTyping: dice.chance(0.2) }
    if (move === 'leaveNote') message.internal = true
    Object.assign(input, { target: id, text })
    input.receipt = await (input.slow?.isDated
      ? hostOf(runtime).receive(sessionId, message, by, { sentMs: input.slow.written.ms })
      : runtime.send(sessionId, message, input.by))
  }

  switch (move) {
    case 'say':
      return send(`tell me about ${fresh}`)
    case 'correct':
      return send(`use ${fresh} instead`)
    case 'assent':
      return send(dice.pick(['yes', 'yes', 'yes', 'Left']))
    case 'typeStop':
      return send(dice.pick(['stop', 'STOP!!', 'wait', 'please stop']))
    case 'guessStop':
      return send(`${GUESS} ${fresh}`)
    case 'arrive':
      return send(`tell me about ${input.slow?.id}`, input.slow?.id)
    case 'redirect':
      return send(`stop, use ${fresh} instead`)
    case 'typeCode': {
      const code =
        by.role === 'operator' ? choose(dice, view.actions, (action) => action.code !== undefined)?.code : undefined
      return send(`${dice.pick(['approve', 'approve', 'reject'])} ${code ?? '0000'}`)
    }
    case 'resend': {
      const earlier = inputs.findLast((other) => SENDING.includes(other.move) && dice.chance(0.5))
      input.by = earlier?.by ?? by
      return earlier?.text === undefined ? undefined : send(earlier.text, earlier.target)
    }
    case 'edit':
      input.text = `edited ${fresh}${dice.pick(['', ' instead'])}`
      return aboutMessage((id) => runtime.edit(sessionId, id, { text: input.text ?? '' }, by))
    case 'withdraw':
      return aboutMessage((id) => runtime.withdraw(sessionId, id, by))
    case 'release':
      return aboutMessage((id) =>
        runtime.release(
          sessionId,
          id,
          { all: dice.chance(0.3), whileBusy: dice.chance(0.3) ? dice.pick(STRATEGIES) : undefined },
          by,
        ),
      )
    case 'typing':
      return runtime.typing(sessionId, { active: dice.chance(0.8) }, by)
    case 'approve':
      input.args = dice.chance(0.15) ? { to: 2, key: SECRET } : undefined
      return aboutAction((id) => {
        // A card that is out of date names an earlier showing.
        const showings = ledger.showingsOf(id).slice(-2)
        if (plan.edges && !world.isCalm && showings.length > 0 && dice.chance(0.6))
          input.announcedSeq = dice.pick(showings).seq
        const allow = dice.chance(plan.edges?.isRepetitive ? 0.7 : 0.2)
        return runtime.approve(sessionId, id, { args: input.args, allow, announcedSeq: input.announcedSeq }, by)
      })
    case 'revoke':
      return about(
        view.allowances,
        () => true,
        (id) => runtime.revoke(sessionId, id, by),
      )
    case 'reject':
      return aboutAction((id) => runtime.reject(sessionId, id, { reason: SECRET }, by))
    case 'answer':
      return about(
        view.questions,
        ({ state }) => state === 'open' || state === 'expired',
        (id) => runtime.answer(sessionId, id, { choice: 'B' }, by),
      )
    case 'stop':
      input.unsentIds = [...ledger.underWay].filter((slow) => slow.by === by && !slow.isDated).map(({ id }) => id)
      return runtime.stop(sessionId, { unsentIds: input.unsentIds }, by)
    case 'pause':
      return runtime.pause(sessionId, by)
    case 'resume':
      return runtime.resume(sessionId, by)
    case 'retry':
      return runtime.retry(sessionId, by)
    case 'takeOver':
      return runtime.takeOver(sessionId, { force: dice.chance(0.5) }, by)
    case 'giveBack':
      return runtime.giveBack(sessionId, by)
    case 'leaveNote':
      return send(dice.pick([`${SECRET} ${fresh}`, 'stop', 'yes']))
    case 'setMode':
      return runtime.update(sessionId, { mode: dice.pick(MODES) }, by)
    case 'conclude':
      if (view.verdict) return dice.chance(0.9) ? runtime.reopen(sessionId, by) : runtime.end(sessionId, by)
      return dice.chance(0.5) ? runtime.conclude(sessionId, { outcome: 'fixed', rationale: SECRET }, by) : undefined
  }
}
