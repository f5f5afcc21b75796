import type { SessionView } from '../../../client/index.ts'
import { refuse } from '../../../core/errors.ts'
import type { Verb } from '../../../core/people/rights.ts'
import type { Strategy } from '../../../core/vocabulary.ts'
import type { Conversation } from '../conversation.ts'

/** What a control may do, in a terminal and in a pipe alike. */
export interface Chat {
  conversation: Conversation
  send(text: string, whileBusy?: Strategy): Promise<void>
  /** The session as it was on the screen when the line was entered, where there is a screen. */
  shown?: SessionView | null
  /** Shows something to this person only. It is no part of the session. */
  show(text: string): void
  /** Offers a line for editing, where there is a composer. */
  offer?(line: string): void
  quit(): void
}

export interface Control {
  /** It is offered only to those who may do this. */
  verb: Verb
  /** Set if it is of no use with a token for one session. */
  leavesSession?: true
  /** Why it would have no effect in the session as it is; then it is not offered. */
  whyUseless?(view: SessionView): string | undefined
  usage?: string
  summary: string
  /** What Tab offers for its first argument. */
  choices?(view: SessionView | null, conversation: Conversation): readonly string[]
  run(argument: string, chat: Chat): Promise<unknown> | undefined
}

export type Controls = Record<string, Control>

export function oneOf<Choice extends string>(choices: readonly Choice[], given: string): Choice {
  return choices.find((choice) => choice === given) ?? refuse('invalid_input', `Expected one of ${choices.join(', ')}.`)
}

export function firstWord(argument: string): [word: string, rest: string] {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(argument) ?? []
  return [word, rest]
}
