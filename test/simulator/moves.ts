import type { Runtime } from '../../src/index.ts'
import type { ChatMessage } from './chat-service.ts'
import type { Dice } from './dice.ts'
import { HeldUnstored, hostOf } from './internals.ts'
import type { Input, Ledger, SlowMessage } from './ledger.ts'
import { ANN, BOB, GUESS, NAMESAKES, PAT, PEOPLE, type Person, SECRET } from './people.ts'
import { type Move, SENDING, STRATEGIES } from './plan.ts'
import type { Server } from './servers.ts'
import type { Simulation } from './simulation.ts'
import { newWakeRequest, wakeInputOf } from './wake-requests.ts'
import type { World } from './world.ts'

/** The text of each move that is only a message. `id` makes it unlike any other. */
const TEXTS = {
  say: (id: string) => `tell me about ${id}`,
  correct: (id: string) => `use ${id} instead`,
  assent: (_: string, dice: Dice) => dice.pick(['yes', 'yes', 'yes', 'Left']),
  typeStop: (_: string, dice: Dice) => dice.pick(['stop', 'STOP!!', 'wait', 'please stop']),
  guessStop: (id: string) => `${GUESS} ${id}`,
  redirect: (id: string) => `stop, use ${id} instead`,
}

type TextMove = keyof typeof TEXTS

const isTextMove = (move: Move): move is TextMove => move in TEXTS

const TALKING: Move[] = ['say', 'correct', 'edit', 'withdraw', 'typing']
const STAFF_WORK: Move[] = ['approve', 'reject', 'typeCode', 'takeOver', 'giveBack', 'leaveNote']

function personFor({ plan: { desk, changes, crowd }, peopleDice: dice }: World, move: Move): Person {
  if (changes && ['approve', 'revoke', 'setMode', 'resume'].includes(move) && dice.chance(0.6)) return ANN
  if ((move === 'fork' || move === 'delete') && dice.chance(0.8)) return ANN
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
  simulation: Simulation,
  server: Server,
  ledger: Ledger,
  move: Move,
  person?: Person,
  given: Pick<Input, 'slow' | 'target'> = {},
): void {
  const { world, servers } = simulation
  const { plan, peopleDice: dice } = world
  const by = person ?? personFor(world, move)
  const thread = ledger.view.channel?.thread
  if (move === 'stopUnstored') {
    servers.strike(plan.isCluster && dice.chance(0.5) ? 'disconnect' : 'failCommits', server)
    makeMove(simulation, server, ledger, dice.pick(['stop', 'typeStop', 'reject', 'pause']), by)
  } else if (move === 'sendSlowly') sendSlowly(simulation, ledger, by)
  else if (thread && isTextMove(move) && (by === PAT || !plan.chat?.isDirect) && dice.chance(0.7))
    writeInChat(simulation, thread, move, by)
  else issue(world, server, ledger, { move, by, issued: world.now(), process: server.serial, ...given })
  if (move === 'fork' && !world.faultsEnded && dice.chance(0.3)) servers.strike('crashAtCommit', server)
}

function issue(world: World, server: Server, ledger: Ledger, input: Input): void {
  const command = commandFor(world, server, ledger, input)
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
      if (world.plan.isCluster && [undefined, 'store_failed', 'closed'].includes(error.code)) return
      input.answered = world.now()
      input.refusal = error.code ?? 'a bug'
    },
  )
}

/** A large message on a slow link, which a stop can overtake. */
function sendSlowly(simulation: Simulation, ledger: Ledger, by: Person): void {
  const { peopleDice: dice, clock, ledgers } = simulation.world
  const written = simulation.world.now()
  const slow: SlowMessage = { id: `slow${written.order}.`, by, written, isDated: dice.chance(0.5) }
  ledger.underWay.add(slow)
  clock.after(dice.pick([1000, 5000, 15_000]), () => {
    const server = simulation.servers.any()
    ledger.underWay.delete(slow)
    if (server) makeMove(simulation, server, ledgers.of(ledger.sessionId), 'arrive', by, { slow })
  })
}

/** The chat service delivers a message to any server until one acknowledges it, and sometimes once more. */
export function writeInChat({ world, chat, servers }: Simulation, thread: string, move: TextMove, by: Person): void {
  const { peopleDice: dice, clock, ledgers, plan } = world
  const written = world.now()
  const id = `chat${written.order}.`
  const text = TEXTS[move](id, dice)
  const message: ChatMessage = { id, thread }
  const incoming = {
    ...message,
    by,
    text,
    sentMs: written.ms,
    direct: plan.chat?.isDirect ? thread : undefined,
    addressed: true,
    hearsEveryReply: plan.chat?.hearsEveryReply === true,
  }
  chat.messages.push(message)

  async function deliver(): Promise<void> {
    const server = servers.any()
    if (!server?.chat) return
    // The channel says nothing of which session took it, or whether any did, so the ledgers count it as unanswered.
    const input: Input = { move, by, issued: world.now(), process: server.serial, target: id, text, thread }
    ledgers.noteInThread(thread, input)
    await server.chat.receive(incoming)
    message.acknowledged ??= world.now()
  }
  function deliverUntilAcknowledged(): void {
    if (message.acknowledged && (world.faultsEnded || dice.chance(0.7))) return
    deliver().catch(world.tolerate)
    clock.after(dice.pick([50, 3000, 10_000]), deliverUntilAcknowledged)
  }
  deliverUntilAcknowledged()
}

/** Now and then it moves a wake, or repeats the latest request as a webhook does. */
async function setWake(world: World, { runtime, process }: Server, ledger: Ledger, input: Input): Promise<void> {
  const { peopleDice: dice } = world
  const earlier = dice.chance(0.15) && ledger.inputs.findLast(({ wake, issued }) => wake && ledger.isOwn(issued))
  if (earlier) Object.assign(input, { by: earlier.by, wake: earlier.wake, target: earlier.target })
  else if (dice.chance(0.15)) input.target = choose(dice, ledger.view.wakes, () => true)?.id
  const { by, target } = input
  // A participant can set only reminders, and an operator's are not for participants to read.
  input.wake ??= newWakeRequest(world, dice, process.clock.now(), by.role === 'participant' || dice.chance(0.3))
  const { note, isReminder } = input.wake
  const request = { ...wakeInputOf(input.wake), id: target, key: note, for: isReminder ? by.id : undefined }
  const { id, duplicate } = await runtime.wake(ledger.sessionId, request, by)
  if (!duplicate) input.wakeId = id
}

function commandFor(world: World, server: Server, ledger: Ledger, input: Input): Promise<unknown> | undefined {
  const { peopleDice: dice, plan } = world
  const { runtime } = server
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
    const message: Parameters<Runtime['send']>[1] = {
      id,
      text,
      whileBusy,
      now: dice.chance(0.5),
      reportsTyping: dice.chance(0.2),
    }
    if (move === 'leaveNote') message.internal = true
    Object.assign(input, { target: id, text })
    input.receipt = await (input.slow?.isDated
      ? hostOf(runtime).receive(sessionId, message, by, { sentMs: input.slow.written.ms })
      : runtime.send(sessionId, message, input.by))
  }

  if (isTextMove(move)) return send(TEXTS[move](fresh, dice))
  switch (move) {
    case 'arrive':
      return input.slow && send(TEXTS.say(input.slow.id), input.slow.id)
    case 'typeCode': {
      const code =
        by.role === 'operator' ? choose(dice, view.actions, (action) => action.code !== undefined)?.code : undefined
      return send(`${dice.pick(['approve', 'approve', 'reject'])} ${code ?? '0000'}`)
    }
    case 'resend': {
      const earlier = inputs.findLast(
        (other) => SENDING.includes(other.move) && !other.thread && ledger.isOwn(other.issued) && dice.chance(0.5),
      )
      input.by = earlier?.by ?? by
      return earlier?.text === undefined ? undefined : send(earlier.text, earlier.target)
    }
    case 'edit':
      input.text = `edited ${fresh}${dice.pick(['', ' instead'])}`
      return aboutMessage((id) => runtime.edit(sessionId, id, { text: input.text ?? '' }, by))
    case 'startEditing':
      return aboutMessage((id) => runtime.editing(sessionId, id, { active: true }, by))
    case 'endEditing':
      return about(
        view.messages,
        ({ editingUntilAt }) => editingUntilAt !== undefined,
        (id) => runtime.editing(sessionId, id, { active: false }, by),
      )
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
        if (plan.changes && !world.faultsEnded && showings.length > 0 && dice.chance(0.6))
          input.announcedSeq = dice.pick(showings).seq
        const allow = dice.chance(plan.changes?.isRepetitive ? 0.7 : 0.2)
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
      return runtime.update(sessionId, { mode: dice.pick(['normal', 'auto', 'guided']) }, by)
    case 'setWake':
      return setWake(world, server, ledger, input)
    case 'cancelWake':
      return about(
        ledger.eventsOf('wake_set').map(({ wake }) => wake),
        // One whose time has come may still be waiting for the agent.
        ({ id }) => view.wakes.some((wake) => wake.id === id) || dice.chance(0.3),
        (id) => runtime.cancelWake(sessionId, id, by),
      )
    case 'fork': {
      const beforeTurn = choose(dice, view.turns, () => true)?.number
      if (beforeTurn === undefined) return undefined
      input.beforeTurn = beforeTurn
      return runtime.fork(sessionId, { beforeTurn }, by).then(({ id }) => Object.assign(input, { forkId: id }))
    }
    case 'delete':
      return view.turns.length > 0 ? runtime.delete(sessionId, by) : undefined
    case 'conclude':
      if (view.verdict) return dice.chance(0.9) ? runtime.reopen(sessionId, by) : runtime.end(sessionId, by)
      return dice.chance(0.5) ? runtime.conclude(sessionId, { outcome: 'fixed', rationale: SECRET }, by) : undefined
  }
}
