import { type Folds, unchanged } from './fold.ts'

export interface Addendum {
  id: string
  text: string
  sticker?: string
}

export interface AddendaState {
  /** The session's own switch; null leaves it to the config. */
  enabled: boolean | null
}

export const NO_ADDENDA: AddendaState = { enabled: null }

export interface AddendaEvents {
  /** `suffix` is the Markdown that follows the turn's main text. */
  addenda_added: { turnId: string; addenda: Addendum[]; suffix: string }
}

export const addendaFolds: Folds<AddendaEvents> = {
  addenda_added: unchanged,
}
