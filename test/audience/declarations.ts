import type { SessionEvent, SessionView } from '../../src/index.ts'
import { EVENT_AUDIENCES } from '../../src/view/audience/events.ts'
import { HEADER_AUDIENCES, SUMMARY_AUDIENCES } from '../../src/view/audience/headers.ts'
import type { Delta, SessionSummary } from '../../src/view/types.ts'

// The types ask for a declaration too, but a spread or a cast gets a field past them.

const isPlain = (value: unknown): boolean =>
  Array.isArray(value) ? value.every(isPlain) : typeof value !== 'object' || value === null

/** The paths of the fields that a shape doesn't name. An object that is declared for `all` has such fields. */
function undeclared(audience: unknown, value: unknown, path: string): string[] {
  if (value === undefined) return []
  if (audience === undefined) return [path]
  if (audience === 'operators' || typeof audience === 'function' || isPlain(value)) return []
  if (Array.isArray(value)) return value.flatMap((item) => undeclared(audience, item, path))
  const shape: Record<string, unknown> = audience === 'all' ? {} : { ...audience }
  return Object.entries(value as object).flatMap(([field, inner]) =>
    undeclared(shape[field], inner, `${path}.${field}`),
  )
}

export function undeclaredInEvent({ seq, at, type, ...body }: SessionEvent): string[] {
  const declaration = EVENT_AUDIENCES[type]
  return undeclared(typeof declaration === 'object' ? declaration.fields : declaration, body, type)
}

/** A delta goes out whole or not at all, by the audience of the event that it will become. */
export function undeclaredInDelta({ type, ...body }: Delta): string[] {
  const becomes = { text_delta: 'text_written', output_delta: 'output_written' }[type]
  return undeclaredInEvent({ ...body, type: becomes ?? type } as SessionEvent)
}

/** The lists are made of events, which have audiences of their own. */
export function undeclaredInView(view: SessionView): string[] {
  const { messages, batches, turns, notices, actions, questions, earlier, ...header } = view
  return undeclared(HEADER_AUDIENCES, header, 'view')
}

export const undeclaredInList = (summary: SessionSummary): string[] => undeclared(SUMMARY_AUDIENCES, summary, 'list')
