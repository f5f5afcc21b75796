import { NO_CHANGE } from '../../core/events/fold.ts'
import type { Extension } from '../../core/extension.ts'
import { type AddendaCommands, addendaHandlers } from './commands.ts'
import { type AddendaEvents, addendaFolds } from './events.ts'
import { addendaState } from './state.ts'

export const addendaExtension: Extension<AddendaEvents, AddendaCommands> = {
  handlers: addendaHandlers,
  folds: addendaFolds,
  follows: {
    session_updated: (state, { addenda: enabled }) =>
      enabled === undefined ? NO_CHANGE : addendaState.change(state, { enabled }),
    // The origin has counted those replies already.
    session_forked: (state) => addendaState.change(state, { tally: null }),
  },
}
