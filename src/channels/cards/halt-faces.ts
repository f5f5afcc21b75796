import { fill } from '../../core/language/sentences.ts'
import type { Sentences } from '../../extended-core.ts'
import { ANY_PARTICIPANT } from '../../view/audience/projection.ts'
import { hasButtons } from '../capabilities.ts'
import type { Channel, Face } from '../channel.ts'
import type { Placement } from '../records.ts'
import { isStaff } from '../sessions/readers.ts'
import type { CardFacts, HoldFacts, PauseFacts } from './facts.ts'
import { pressValue } from './press-values.ts'
import type { CardSubject } from './subjects.ts'
import { quotesOf, replyHint } from './wording.ts'

/** A shared thread always has the way to resume, since an operator may be reading. */
export function pauseFace(
  words: Sentences,
  channel: Channel,
  { subject, inHome }: Placement,
  { reader }: CardFacts,
  pause: PauseFacts,
): Face {
  const mayResume = pause.isTheirsToEnd || isStaff(reader) || reader === ANY_PARTICIPANT
  const hint = inHome ? replyHint(words, channel, 'pause') : words.resumeByCommand
  return {
    title: words.pauseTitle,
    text: pause.text,
    options: [],
    details: [],
    buttons: mayResume ? [{ label: words.resumeButton, value: pressValue(subject, 'approve') }] : [],
    note: pauseOutcome(words, pause) ?? (mayResume && !hasButtons(channel) ? hint : undefined),
    settled: pause.end !== undefined,
  }
}

export function pauseOutcome(words: Sentences, { end }: PauseFacts): string | undefined {
  if (!end) return undefined
  if (end.type === 'session_paused') return words.cardPausedAgain
  return end.by ? fill(words.cardResumed, { by: end.by }) : words.cardPauseOver
}

export function holdFace(words: Sentences, channel: Channel, { subject }: Placement, hold: HoldFacts): Face {
  const outcome = holdOutcome(words, hold)
  return {
    title: words.heldTitle,
    text: hold.notices.join('\n') || words.messagesHeld,
    options: [],
    details: quotesOf(
      words,
      words.heldLabel,
      hold.messages.filter(({ state }) => state !== 'withdrawn'),
    ),
    buttons: [{ label: words.sendOnButton, value: pressValue(subject, 'approve') }],
    note: outcome ?? (hasButtons(channel) ? undefined : words.sendOnByCommand),
    settled: outcome !== undefined,
  }
}

export function holdOutcome(words: Sentences, { messages, isOpen, isClosed }: HoldFacts): string | undefined {
  if (isOpen) return isClosed ? words.cardClosed : undefined
  return messages.every(({ state }) => state === 'withdrawn') ? words.cardHeldWithdrawn : words.cardSentOn
}

/** It is never settled, but taken down. */
export const workFace = (words: Sentences, subject: CardSubject): Face => ({
  title: words.workTitle,
  text: words.workText,
  options: [],
  details: [],
  buttons: [{ label: words.stopButton, value: pressValue(subject, 'reject') }],
  settled: false,
})
