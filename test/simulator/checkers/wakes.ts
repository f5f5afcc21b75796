import type { Input, Ledger, WakeRequest } from '../ledger.ts'
import { wasAccepted } from '../ledger.ts'
import { demand, type Outcome } from './outcome.ts'

/** A request for a wake that may have counted. */
interface Asked extends WakeRequest {
  /** Whether it surely did. */
  isSure: boolean
  /** It did not before this. */
  order: number
  /** Its id, if whoever asked was told that. */
  id?: string
}

/** A wake comes once for each of its times, never early, and never after it was cancelled. */
export function checkWakes(outcome: Outcome): void {
  const { ledger } = outcome
  const [pending] = ledger.view.wakes
  demand(!pending, `${pending?.id} has not come, long after its time`)
  const asked = requestsOf(ledger)
  checkTimes(outcome, asked)
  checkOnce(ledger)
  // A fork leaves its original's wakes behind.
  for (const request of asked.filter((each) => ledger.isOwn(each))) {
    checkCancellation(ledger, request)
    if (request.isSure) checkNotLost(ledger, request)
  }
}

const stepIsDone = ({ view }: Ledger, mark: string): boolean =>
  view.turns.some(({ steps }) => steps.some(({ state, text }) => state === 'done' && text.startsWith(mark)))

/** What a step asks for counts only if the step is done. */
function requestsOf(ledger: Ledger): Asked[] {
  const byPeople = ledger.inputsOf('setWake').flatMap((input) => {
    const { wake, issued, wakeId } = input
    return wake ? { ...wake, id: wakeId, order: issued.order, isSure: wasAccepted(input) && wakeId !== undefined } : []
  })
  const byAgent = ledger.steps.flatMap(({ wakeSet, began, mark }) =>
    wakeSet && stepIsDone(ledger, mark) ? { ...wakeSet, order: began.order, isSure: true } : [],
  )
  return [...byPeople, ...byAgent]
}

const timesOf = ({ dueMs, everyMs = 0, times }: WakeRequest): number[] =>
  Array.from({ length: times }, (_, index) => dueMs + index * everyMs)

/** The steps that wakes began, with each of those wakes. */
const deliveriesOf = (ledger: Ledger, note: string) =>
  ledger.eventsOf('step_started').filter(({ wakes }) => wakes?.some((wake) => wake.note === note))

function checkTimes({ ledger, world }: Outcome, asked: Asked[]): void {
  for (const { mark, began, wakes } of ledger.steps.filter((step) => ledger.isOwn(step.began))) {
    for (const { id, note, dueAt } of wakes) {
      const dueMs = Date.parse(dueAt)
      const wasAsked = asked.some((request) => request.note === note && timesOf(request).includes(dueMs))
      demand(wasAsked, `${mark} got ${id} for ${dueAt}, which nobody had asked for`)
      demand(began.ms + world.mostAheadMs >= dueMs, `${mark} got ${id} ${dueMs - began.ms} ms early`)
    }
  }
}

/** A step that is cut off or tried again gets its wakes again, but only one turn has them. */
function checkOnce(ledger: Ledger): void {
  const comings = new Map<string, string>()
  for (const { stepId, turnId } of ledger.eventsOf('step_started')) {
    for (const { id, note, dueAt } of ledger.callOf(stepId)?.wakes ?? []) {
      const coming = `${id} in ${turnId}`
      const earlier = comings.get(`${note} ${dueAt}`) ?? coming
      demand(earlier === coming, `a wake came twice for ${dueAt}, as ${earlier} and as ${coming}`)
      comings.set(`${note} ${dueAt}`, coming)
    }
  }
}

/** What people did that ends this wake if it counted: cancelling it, or moving it. */
const endingsOf = (ledger: Ledger, { id, note }: Asked): Input[] =>
  ledger.inputsOf('cancelWake', 'setWake').filter(({ target, wake }) => id && target === id && wake?.note !== note)

function checkCancellation(ledger: Ledger, request: Asked): void {
  const set = ledger.eventsOf('wake_set').find(({ wake }) => wake.note === request.note)
  for (const { issued, answered, wake, wakeId } of endingsOf(ledger, request)) {
    if (!set || !answered || issued.order < ledger.commitOf(set).order || (wake && !wakeId)) continue
    const late = deliveriesOf(ledger, request.note).find((step) => ledger.commitOf(step).order > answered.order)
    demand(!late, `${request.id} began ${late?.stepId} after it had been cancelled or moved`)
  }
}

function checkNotLost(ledger: Ledger, request: Asked): void {
  const { id, note, order, isReminder } = request
  const mayBeEnded =
    endingsOf(ledger, request).length > 0 ||
    ledger.steps.some(({ cancelledWakeId }) => cancelledWakeId === id) ||
    ledger.eventsOf('verdict').some((verdict) => ledger.commitOf(verdict).order > order)
  if (mayBeEnded) return
  // A recurring wake skips the times that it has missed, so only its last is sure to be made up for.
  const lastMs = Math.max(...timesOf(request))
  const came = ledger.eventsOf('wake_came').findLast(({ wakeId }) => wakeId === id)
  demand(came && Date.parse(came.at) >= lastMs, `${id} did not come for its last time`)
  const step = deliveriesOf(ledger, note).find(({ seq }) => seq > came.seq)
  if (step) {
    const turn = ledger.view.turns.find((turn) => turn.id === step.turnId)
    const wasSeen = ledger.steps.some(({ wakes }) => wakes.some((wake) => wake.note === note))
    demand(wasSeen || turn?.state !== 'done' || ledger.wasCutShort(turn.id), `the agent never saw ${id}`)
    return
  }
  const wasTold = ledger.view.notices.some(({ kind, text }) => kind === 'reminder' && text.includes(note))
  demand(wasTold || !isReminder, `nobody was reminded of ${id}`)
  const mayWait = ['stopped', 'taken_over', 'awaiting_command'].includes(ledger.view.status)
  demand(wasTold || mayWait, `${id} never reached the agent`)
}
