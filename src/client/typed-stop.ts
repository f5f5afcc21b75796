import { isGentleStop, isStopPhrase } from '../core/language/phrases.ts'
import { isBareStop } from '../judges/stop/bare.ts'
import type { MessageInput, StopInput } from '../runtime/inputs.ts'
import type { SessionView } from '../view/types.ts'

/** The stop that a message amounts to, if that is plain without asking the server. Under a take-over it is only a word. */
export function stopMeantBy(message: MessageInput, view: SessionView | null): StopInput | undefined {
  const { text = '', attachments = [], internal, author } = message
  if (internal || author !== undefined || attachments.length > 0 || view?.takenOver) return undefined
  return isStopPhrase(text, new Set()) || isBareStop(text) ? { gentle: isGentleStop(text) } : undefined
}
