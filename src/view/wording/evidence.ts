import type { Evidence, Verdict } from '../../core/vocabulary.ts'

/** What follows an item's description, in words that every surface shares. */
export function evidenceFacts(item: Evidence): string[] {
  if ('questionId' in item) return [`answered by ${item.by}: ${item.answer}`]
  const outcome = item.state === 'interrupted' ? 'interrupted, outcome unknown' : item.state
  return item.editedTo === undefined ? [outcome] : [outcome, `edited before approval, to ${item.editedTo}`]
}

export const uncitedNote = ({ uncitedCount: count }: Verdict): string | undefined =>
  count
    ? `${count} other ${count === 1 ? 'result of this session is' : 'results of this session are'} not cited.`
    : undefined

export const earlierNote = (count: number): string | undefined =>
  count ? `${count} earlier ${count === 1 ? 'result is' : 'results are'} too old to cite.` : undefined
