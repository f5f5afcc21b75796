import { PAT, SECRET } from '../people.ts'
import { demand, type Outcome } from './outcome.ts'

const FOR_OPERATORS = new RegExp(
  String.raw`${SECRET}|"code":"\d|\\"approve \d|"(?:auto|guided|allowance|outcome)"|Conclude|_budget|"restore"`,
)

/** Approvals and their codes, modes, verdicts and the causes of failures are for operators, to read and to decide. */
export async function checkPrivacy({ ledger, runtime, viewer }: Outcome): Promise<void> {
  const { sessionId } = ledger
  const log = await runtime.log(sessionId, {}, PAT)
  const read = JSON.stringify([log, viewer.reader === PAT ? viewer.view : await runtime.view(sessionId, {}, PAT)])
  const leak = read.search(FOR_OPERATORS)
  demand(leak < 0, `a participant can read ${read.slice(Math.max(0, leak - 100), leak + 20)}`)

  for (const { actionId, code, seq } of ledger.eventsOf('approval_requested')) {
    const closed = ledger.log.findIndex(
      (event) => event.seq > seq && 'actionId' in event && event.actionId === actionId,
    )
    const whileOpen = log.slice(seq, closed < 0 ? undefined : closed)
    const isShown = whileOpen.some(
      (event) => event.type === 'message_received' && event.text.endsWith(` ${code}`) && event.control,
    )
    demand(!isShown, `a participant can read the code of ${actionId}`)
  }
  for (const { move, by, answered } of ledger.inputsOf(
    'revoke',
    'setMode',
    'conclude',
    'takeOver',
    'giveBack',
    'leaveNote',
    'fork',
    'delete',
  )) {
    demand(by.role === 'operator' || !answered, `a participant was allowed to ${move}`)
  }
  for (const { move, by, answered, target } of ledger.inputsOf(
    'edit',
    'startEditing',
    'endEditing',
    'withdraw',
    'release',
  )) {
    const author = ledger.eventsOf('message_received').find(({ id }) => id === target)?.author
    demand(
      by.role === 'operator' || !answered || author === ledger.nameOf(by),
      `a participant was allowed to ${move} somebody else's message`,
    )
    demand(move !== 'edit' || !answered || author === ledger.nameOf(by), `${by.name} put words in ${author}'s mouth`)
  }
}
