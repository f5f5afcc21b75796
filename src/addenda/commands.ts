import { z } from 'zod'
import { keysOf } from '../config/fields.ts'
import { refuse } from '../core/errors.ts'
import { everybodyIn, nameIn, OPERATOR } from '../core/people/people.ts'
import { may } from '../core/people/rights.ts'
import type { SessionState } from '../core/state/index.ts'
import type { PersonInput } from '../core/vocabulary.ts'
import { parseInput } from '../runtime/inputs.ts'
import { toPerson } from '../runtime/people/person.ts'
import { hostOf } from '../runtime/plugins/host.ts'
import type { Runtime } from '../runtime/runtime.ts'
import { addendaState } from './extension/state.ts'
import { type Note, RATINGS } from './extension/vocabulary.ts'
import { personalNotes } from './personal-notes.ts'
import type { AddendaPlugin } from './plugin.ts'
import { Ledger } from './quality/ledger.ts'
import type { QualityReport } from './quality/report.ts'

export const ratingInput = keysOf({ rating: z.enum(RATINGS) })
const qualityInput = keysOf({ days: z.int().min(1).max(365).default(30) })

const writerOf = (runtime: Runtime): AddendaPlugin['writer'] =>
  (hostOf(runtime).plugin('addenda') as AddendaPlugin | undefined)?.writer

async function stateOf(runtime: Runtime, sessionId: string): Promise<SessionState> {
  return (await hostOf(runtime).state(sessionId)) ?? refuse('not_found', `There is no session "${sessionId}".`)
}

/** Says that an addendum was useful or not, or ends its topic for good as done or dismissed. */
export async function rateAddendum(
  runtime: Runtime,
  sessionId: string,
  addendumId: string,
  input: z.input<typeof ratingInput>,
  by: PersonInput = OPERATOR,
): Promise<void> {
  const { rating } = parseInput(ratingInput, input)
  const number = Number(/^t([1-9]\d{0,8})-/.exec(addendumId)?.[1] ?? 1)
  const [turn] = (await runtime.view(sessionId, { turns: 1, before: number + 1 }, by)).turns
  const addendum = turn?.addenda.find(({ id }) => id === addendumId)
  if (!turn || !addendum) refuse('not_found', 'There is no such addendum in this session.')
  const shownAt = turn.endedAt ?? turn.startedAt
  await hostOf(runtime).dispatch(sessionId, {
    type: 'rate_addendum',
    by: toPerson(by),
    turnId: turn.id,
    addendum,
    shownAt,
    rating,
  })
}

/** The notes that are not closed. A participant gets only their own. */
export async function listNotes(
  runtime: Runtime,
  sessionId: string,
  by: PersonInput = OPERATOR,
): Promise<(Note & { owner: string })[]> {
  const state = await stateOf(runtime, sessionId)
  const reader = toPerson(by)
  // A link names an event of the operators' calendars.
  const writer = may(reader, 'read_internal') ? writerOf(runtime) : undefined
  const isOwn = (name: string): boolean => name === nameIn(state, reader)
  // Of somebody's own notes, others learn only those that were saved here, whose messages they can read.
  const personal = await Promise.all(everybodyIn(state).map((person) => personalNotes(hostOf(runtime), state, person)))
  const notes = [
    ...personal.flat().filter(({ owner, record }) => isOwn(owner) || record.sessionId === sessionId),
    ...addendaState.of(state).notes,
  ].filter(({ owner }) => may(reader, 'read_notes', isOwn(owner)))
  return Promise.all(
    notes.map(async (kept) => ({ ...((await writer?.linked(state, kept)) ?? kept.note), owner: kept.owner })),
  )
}

/** The rate, the useful share and the violations of all sessions, day by day, and which way to tune. */
export async function addendaQuality(
  runtime: Runtime,
  input: z.input<typeof qualityInput> = {},
): Promise<QualityReport> {
  const ledger = writerOf(runtime)?.ledger ?? new Ledger(hostOf(runtime))
  return ledger.report(parseInput(qualityInput, input).days)
}
