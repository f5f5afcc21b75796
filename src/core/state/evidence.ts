import type { ActionEvidence, Answer, AnswerEvidence, Evidence, Json, ResultState } from '../vocabulary.ts'

// The state and the view keep the same list by these same functions, so what a person is shown is what gets recorded.

export const MOST_EVIDENCE = 200
/** The action's or the question's own card has the whole text. */
const MOST_CITED_CHARS = 400

/** What a verdict can rest on. */
export interface Citable {
  /** The latest actions that ran and answers that were given, oldest first. */
  latest: Evidence[]
  /** How many came before those, and can no longer be cited. */
  earlierCount: number
}

export const NOTHING_CITABLE: Citable = { latest: [], earlierCount: 0 }

export interface EvidenceIds {
  actionIds: string[]
  questionIds: string[]
}

export const evidenceId = (item: Evidence): string => ('actionId' in item ? item.actionId : item.questionId)

/** The fields with which `conclude` rests on exactly these. */
export const citing = (items: readonly Evidence[]): EvidenceIds => ({
  actionIds: items.flatMap((item) => ('actionId' in item ? item.actionId : [])),
  questionIds: items.flatMap((item) => ('questionId' in item ? item.questionId : [])),
})

export function withEvidence({ latest, earlierCount }: Citable, item: Evidence): Citable {
  const dropped = latest.length < MOST_EVIDENCE ? 0 : 1
  return { latest: [...latest.slice(dropped), item], earlierCount: earlierCount + dropped }
}

const shortened = (text: string): string =>
  text.length > MOST_CITED_CHARS ? `${text.slice(0, MOST_CITED_CHARS).toWellFormed()}…` : text

export function evidenceOfAction(
  { id, description, args, proposedArgs }: { id: string; description: string; args: Json; proposedArgs?: Json },
  state: ResultState,
): ActionEvidence {
  const cited = { actionId: id, description: shortened(description), state }
  return proposedArgs === undefined ? cited : { ...cited, editedTo: shortened(JSON.stringify(args)) }
}

export function evidenceOfAnswer({ questionId, question, label, text, by }: Answer): AnswerEvidence {
  const answer = [label, text].filter(Boolean).join(': ')
  return { questionId, description: shortened(question), answer: shortened(answer), by }
}

/** An earlier release cited a failed check as done, and an edited call as the original. The log itself knows better. */
export function corrected(cited: readonly Evidence[], citable: Citable | null): Evidence[] {
  const known = new Map(citable?.latest.map((item) => [evidenceId(item), item]))
  return cited.map((item) => known.get(evidenceId(item)) ?? item)
}
