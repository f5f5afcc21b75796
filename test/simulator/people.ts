import type { SessionView } from '../../src/index.ts'

export type Person = SessionView['people'][number]

export const ANN: Person = { id: 'ann', name: 'ann', role: 'operator' }
export const BOB: Person = { id: 'bob', name: 'bob', role: 'operator' }
export const PAT: Person = { id: 'pat', name: 'pat', role: 'participant' }
export const PEOPLE: Person[] = [ANN, PAT, BOB, { id: 'kim', name: 'kim', role: 'participant' }]
/** One has an operator's name and even her id, and one the customer's name. */
export const NAMESAKES: Person[] = [
  { ...ANN, role: 'participant' },
  { ...PAT, id: 'another pat' },
]

/** Marks what a participant must never read. */
export const SECRET = 'SECRET'

/** It reads as a stop, and may as well be a request. */
export const GUESS = 'kill the process'
