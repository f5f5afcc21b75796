import type { AddendaEvents } from '../../core/events/addenda.ts'
import type { Reducers } from '../draft.ts'

export const addendaReducers: Reducers<AddendaEvents> = {
  addenda_added: (draft, { turnId, addenda, suffix }) =>
    draft.changeTurn(turnId, () => ({ addenda, addendaText: suffix })),
}
