import type { AddendaEvents } from '../../addenda/extension/events.ts'
import type { Addendum, Rating } from '../../addenda/extension/vocabulary.ts'
import { changeById } from '../../core/events/fold.ts'
import { ignore, type Reducers } from '../draft.ts'
import { sumOf } from '../usage.ts'

const EFFECTS: Record<Rating, Partial<Addendum>> = {
  useful: { useful: true },
  not_useful: { useful: false },
  done: { closed: 'done' },
  dismissed: { closed: 'dismissed' },
}

export const addendaReducers: Reducers<AddendaEvents> = {
  addenda_considered(draft, { turnId, usage }) {
    // A turn's usage is the sum of its steps', so the call counts with the last of them.
    const stepId = usage && draft.turns.items.findLast(({ id }) => id === turnId)?.steps.at(-1)?.id
    if (stepId) draft.changeStep(stepId, (step) => ({ usage: sumOf(step.usage, usage) }))
  },
  addenda_added: (draft, { turnId, addenda, suffix }) =>
    draft.changeTurn(turnId, () => ({ addenda, addendaText: suffix })),
  addendum_rated: (draft, { turnId, addendumId, rating }) =>
    draft.turns.change(turnId, ({ addenda }) => ({ addenda: changeById(addenda, addendumId, () => EFFECTS[rating]) })),
  note_saved: ignore,
  note_closed: ignore,
}
