import type { MessageView } from '../../../src/client/index.ts'
import { type Call, type Ledger, wasAccepted } from '../ledger.ts'
import { SENDING } from '../plan.ts'
import { demand, type Outcome } from './outcome.ts'

/** Nothing accepted is lost or doubled, and nothing overtakes unless a strategy or a correction lets it. */
export function checkNothingLost({ ledger, world }: Outcome): void {
  const hadOutage = world.plan.isCluster && world.hasSuffered('disconnect', 'loseAnswer', 'failCommits')
  checkReceipts(ledger)
  const served = servedCalls(ledger)
  for (const message of ledger.view.messages) {
    checkFate(ledger, message, hadOutage)
    checkDelivery(ledger, message, served)
  }
  checkOrder(ledger)
  checkAnswers(ledger)
}

function checkReceipts(ledger: Ledger): void {
  const received = ledger.eventsOf('message_received')
  demand(
    received.every(({ number }, index) => number === index + 1),
    'the messages are not numbered 1, 2, 3…',
  )
  demand(new Set(received.map(({ id }) => id)).size === received.length, 'a message was accepted twice')
  const sent = ledger.inputsOf(...SENDING, 'leaveNote')
  for (const { receipt, target, text, by } of sent) {
    const event = receipt && received[receipt.number - 1]
    demand(
      !receipt || (event && event.id === target && event.text === text && event.author === ledger.nameOf(by)),
      `${target} got a receipt and is not in the log`,
    )
  }
  for (const { id } of received)
    demand(
      sent.some(({ target }) => target === id),
      `${id} was refused and is in the log`,
    )
}

/** A message that the agent doesn't get needs somebody's word for that. */
function checkFate(ledger: Ledger, { id, state, text }: MessageView, hadOutage: boolean): void {
  const withdrawals = ledger.heededOf('withdraw').filter(({ target }) => target === id)
  demand(
    state === 'withdrawn' ? withdrawals.length > 0 : !withdrawals.some(wasAccepted),
    `${id} is ${state}, against its author's word`,
  )
  demand(
    state !== 'held' ||
      // A redirect whose commit fails holds as a stop. In a cluster it may be stored after that, and get its receipt.
      ledger.heededOf('redirect').some(({ held, answered }) => held || !answered || hadOutage) ||
      ledger.heededOf('stop', 'typeStop', 'guessStop', 'conclude', 'resend').length > 0,
    `${id} is held without a stop`,
  )
  demand(state !== 'control' || !/^(?:tell|use|stop,) /.test(text), `${id} was swallowed`)
  const wasEdited = ledger.inputsOf('edit').some((edit) => edit.target === id && wasAccepted(edit))
  demand(!wasEdited || text.startsWith('edited'), `an edit of ${id} was accepted and lost`)
}

/** The calls whose work stands in the record. The others were cut off, aborted or failed. */
function servedCalls({ view, steps, runs }: Ledger): Call[] {
  const texts = view.turns.flatMap((turn) => turn.steps.filter(({ state }) => state === 'done').map(({ text }) => text))
  const outputs = view.actions.filter(({ state }) => state === 'done').map(({ output }) => output)
  const record = [...texts, ...outputs].join()
  return [...steps, ...runs].filter(({ mark }) => record.includes(mark))
}

function checkDelivery(ledger: Ledger, { id, state, text, turnId, control }: MessageView, served: Call[]): void {
  const copiesIn = (calls: Call[]) => calls.flatMap(({ messages }) => messages.filter((copy) => copy.id === id))
  const copies = copiesIn([...ledger.steps, ...ledger.runs])
  // A worker may take a message whose delivery then fails to commit. It is aborted, and its work counts for nothing.
  const servings = copiesIn(served)
  demand(state === 'delivered' || servings.length === 0, `${id} is ${state}, and the agent got it`)
  demand(
    servings.every((copy) => copy.text === text),
    `the agent got another version of ${id}`,
  )
  const retries = ledger.eventsOf('turn_resumed').filter((event) => event.turnId === turnId).length
  demand(servings.length <= 1 + retries, `${id} was served ${servings.length} times`)
  if (state !== 'delivered' || servings.length > 0 || control === 'take_over') return
  const turn = ledger.view.turns.find((each) => each.id === turnId)
  demand(
    ledger.wasCutShort(turnId) || turn?.state !== 'done',
    `${id} is delivered and was ${copies.length > 0 ? 'dropped' : 'never seen'}`,
  )
}

function checkOrder(ledger: Ledger): void {
  const { messages, turns } = ledger.view
  const released = new Set([
    ...ledger.eventsOf('message_released').map(({ message }) => message.id),
    ...ledger.inputsOf('release').map(({ target }) => target),
  ])
  // A release with another strategy moves the message's whole batch.
  const rechosen = new Set(ledger.eventsOf('batch_rechosen').map(({ batchId }) => batchId))
  for (const { id, batchId } of messages) if (batchId && rechosen.has(batchId)) released.add(id)
  const order = turns.flatMap(({ messageIds }) => messageIds)
  const delivered = messages.filter(({ id, state, control }) => state === 'delivered' && !control && !released.has(id))
  // One that was queued for a later turn may have been overtaken there, before it joined this one as a correction.
  const wasQueued = (id?: string) =>
    ledger.eventsOf('batch_routed').some(({ batchId, route }) => batchId === id && route === 'queue')
  const isExtension = ({ whileBusy, fate }: MessageView) => whileBusy === 'extend' && fate === 'joined'
  for (const [index, earlier] of delivered.entries()) {
    for (const later of delivered.slice(index + 1)) {
      if (later.author !== earlier.author || order.indexOf(later.id) > order.indexOf(earlier.id)) continue
      const mayOvertake =
        later.fate !== undefined &&
        later.fate !== 'queued' &&
        !(isExtension(earlier) && isExtension(later) && earlier.turnId === later.turnId && !wasQueued(earlier.batchId))
      demand(mayOvertake, `${later.id} overtook ${earlier.id}`)
    }
  }
  for (const { mark, messages: seen } of servedCalls(ledger)) {
    const places = seen.map(({ id }) => order.indexOf(id))
    demand(
      places.every((place, index) => index === 0 || place > (places[index - 1] ?? 0)),
      `${mark} got its messages out of order`,
    )
  }
}

function checkAnswers(ledger: Ledger): void {
  const { view } = ledger
  for (const { target } of ledger.inputsOf('answer').filter(wasAccepted)) {
    demand(
      view.questions.find(({ id }) => id === target)?.state === 'answered',
      `the answer to ${target} is not in the log`,
    )
  }
  if (view.status !== 'awaiting_operator' || ledger.log.some(({ type }) => type === 'verdict' || type === 'taken_over'))
    return
  // A fork drops the answers that were waiting.
  for (const { answer } of ledger
    .eventsOf('question_answered')
    .filter((event) => ledger.isOwn(ledger.commitOf(event)))) {
    const id = answer.questionId
    const isIt = ({ questionId }: { questionId: string }) => questionId === id
    const turns = view.turns.filter(({ steps }) => steps.some(({ answers }) => answers.some(isIt)))
    demand(turns.length === 1, `the answer to ${id} was delivered ${turns.length} times`)
    demand(
      turns[0]?.state !== 'done' || ledger.steps.some(({ answers }) => answers.some(isIt)),
      `the agent never saw the answer to ${id}`,
    )
  }
}
