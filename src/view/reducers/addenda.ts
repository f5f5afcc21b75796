import type { AddendaEvents, Addendum, Rating } from '../../core/events/addenda.ts'
import { changeById } from '../../core/events/fold.ts'
import type { Usage } from '../../core/vocabulary.ts'
import { ignore, type Reducers } from '../draft.ts'

const EFFECTS: Record<Rating, Partial<Addendum>> = {
  useful: { useful: true },
  not_useful: { useful: false },
  done: { closed: 'done' },
  dismissed: { closed: 'dismissed' },
}

function sumOf(a: Usage, b: Usage): Usage {
  const sum: Usage = { inputTokens: a.inputTokens + b.inputTokens, outputTokens: a.outputTokens + b.outputTokens }
  const cachedTokens = (a.cachedTokens ?? 0) + (b.cachedTokens ?? 0)
  const currency = (a.cost ?? b.cost)?.currency
  if (cachedTokens > 0) sum.cachedTokens = cachedTokens
  if (currency)
    sum.cost = { currency, amount: (a.cost?.amount ?? 0) + (b.cost?.currency === currency ? b.cost.amount : 0) }
  return sum
}

export const addendaReducers: Reducers<AddendaEvents> = {
  addenda_considered(draft, { turnId, usage }) {
    // A turn's usage is the sum of its steps', so the call counts with the last of them.
    const stepId = usage && draft.turns.items.findLast(({ id }) => id === turnId)?.steps.at(-1)?.id
    if (stepId) draft.changeStep(stepId, (step) => ({ usage: step.usage ? sumOf(step.usage, usage) : usage }))
  },
  addenda_added: (draft, { turnId, addenda, suffix }) =>
    draft.changeTurn(turnId, () => ({ addenda, addendaText: suffix })),
  addendum_rated: (draft, { turnId, addendumId, rating }) =>
    draft.turns.change(turnId, ({ addenda }) => ({ addenda: changeById(addenda, addendumId, () => EFFECTS[rating]) })),
  note_saved: ignore,
  note_closed: ignore,
}
