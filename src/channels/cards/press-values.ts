import { z } from 'zod'
import { OPTION_LETTERS } from '../../core/language/replies.ts'
import type { Records } from '../channel.ts'
import { keyOf } from '../records.ts'
import type { CardSubject } from './subjects.ts'

const verb = z.enum([...OPTION_LETTERS, 'text', 'approve', 'reject'])

export type PressVerb = z.output<typeof verb>

export interface Pressed {
  subject: CardSubject
  verb: PressVerb
}

const REFERENCE_CHARS = 20
const VALUE = new RegExp(`^([\\da-f]{${REFERENCE_CHARS}}):(\\w+)$`)

export const PRESS_VALUE_BYTES = REFERENCE_CHARS + ':approve'.length

/** It follows from the subject, so a card has the same one after a crash or a restore. */
const referenceTo = ({ kind, sessionId, ids, seq, restoredMs }: CardSubject): string =>
  keyOf(kind, sessionId, seq ?? '', restoredMs ?? '', ...ids).slice(0, REFERENCE_CHARS)

/** What a button sends back. It names what was shown and grants nothing: who pressed it comes from the channel. */
export const pressValue = (subject: CardSubject, verb: PressVerb): string => `${referenceTo(subject)}:${verb}`

/** It comes before a card is shown, and lasts as long as the session, so that a late press learns what became of it. */
export async function keepReference(references: Records<CardSubject>, subject: CardSubject): Promise<void> {
  const reference = referenceTo(subject)
  if (!(await references.get(reference))) await references.put(reference, subject, subject.sessionId)
}

/** `lost` is a value of ours whose session was deleted, or that a restored backup never had. */
export async function readPressValue(
  references: Records<CardSubject>,
  value: string,
): Promise<Pressed | 'lost' | undefined> {
  const [, reference, word] = VALUE.exec(value) ?? []
  const pressed = verb.safeParse(word).data
  if (!reference || !pressed) return readSpelledOut(value)
  const subject = await references.get(reference)
  return subject ? { subject, verb: pressed } : 'lost'
}

const spelledOut = z.tuple([
  z.enum(['question', 'approval', 'undo']),
  z.string(),
  z.tuple([z.string()], z.string()),
  verb,
])

/** Cards and question files of the first release have the whole subject in their values. */
function readSpelledOut(value: string): Pressed | undefined {
  try {
    const [kind, sessionId, ids, verb] = spelledOut.parse(JSON.parse(value))
    return { subject: { kind, sessionId, ids }, verb }
  } catch {
    return undefined
  }
}
