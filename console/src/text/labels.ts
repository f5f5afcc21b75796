import type { MessageView, SessionSummary, SessionView } from 'turnwise/client'

export const MODES: { mode: SessionView['mode']; label: string; meaning: string }[] = [
  { mode: 'normal', label: 'Normal', meaning: 'Short actions get an undo window, and long ones wait for approval.' },
  {
    mode: 'guided',
    label: 'Guided',
    meaning:
      'You approve one action a turn. The agent reports, and you decide. A tool that never asks, such as reading a file, still runs.',
  },
  { mode: 'auto', label: 'Auto', meaning: 'Every action runs at once, without asking you.' },
]

export type Strategy = NonNullable<MessageView['whileBusy']>

/** In the order of their shortcuts. */
export const STRATEGIES: { strategy: Strategy; label: string; meaning: string }[] = [
  { strategy: 'queue', label: 'After this turn', meaning: 'Wait until the agent has finished' },
  { strategy: 'extend', label: 'Steer', meaning: 'Add this to the work in progress' },
  { strategy: 'restart', label: 'Start over', meaning: 'Discard the reply so far and answer again' },
  { strategy: 'parallel', label: 'Ask on the side', meaning: 'Get an answer alongside, without disturbing the work' },
]

export const nameOf = ({ title, opening, goal }: Pick<SessionSummary, 'title' | 'opening' | 'goal'>): string =>
  title || opening?.trim() || goal || 'Untitled session'

const LONGEST_FILE_NAME = 60

/** Its name as a file's, without an ending. The goal is left out, since participants may not read it. */
export function fileNameOf({ id, title, opening }: Pick<SessionSummary, 'id' | 'title' | 'opening'>): string {
  const words = (title || opening || '').match(/[\p{L}\p{M}\p{N}]+/gu)
  return words ? [...words.join('-')].slice(0, LONGEST_FILE_NAME).join('').replace(/-$/, '') : id
}
