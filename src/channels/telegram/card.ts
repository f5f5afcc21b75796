import type { InlineKeyboardMarkup } from 'grammy/types'
import type { Card } from '../channel.ts'
import { clipped } from '../split.ts'
import { htmlOf, LONGEST_TEXT, type Run } from './html.ts'

const BUTTON_LABEL_BYTES = 60
/** A phone shows about this much of a button that has a row to itself, and cuts off the rest. */
const SHOWN_LABEL_CHARS = 30

export interface DrawnCard {
  html: string
  keyboard?: InlineKeyboardMarkup
  shortened?: boolean
}

/** A card as one message. One that is too large has its longest texts cut short, and says so. */
export function drawCard(card: Card): DrawnCard {
  const whole = htmlOf(runsOf(card, (text) => text))
  if (whole !== undefined) return { html: whole, keyboard: keyboardOf(card.buttons) }
  const keyboard = keyboardOf(card.buttons.filter(({ binding }) => !binding))
  const ending: Run = { text: `\n\n${card.shortenedNote}`, marks: ['i'] }
  for (let textBytes = LONGEST_TEXT; textBytes > 0; textBytes = Math.floor(textBytes * 0.8)) {
    const html = htmlOf([...runsOf(card, (text) => clipped(text, textBytes)), ending])
    if (html !== undefined) return { html, keyboard, shortened: true }
  }
  throw new Error('A card has too many parts for one message.')
}

function runsOf({ title, text, options, context, details, note, buttons }: Card, cut: (text: string) => string): Run[] {
  const buttonsSayAll = buttons.length > 0 && buttons.every(({ label }) => label.length <= SHOWN_LABEL_CHARS)
  const listed = buttonsSayAll ? [] : options.map((label, index) => ({ label: `${'ABCD'[index]})`, text: label }))
  const labelled = [...(context ? [context] : []), ...details].map((part) => ({ ...part, label: `${part.label}:` }))
  const lines = (parts: Card['details']): Run[] =>
    parts.flatMap((part, index) => [
      { text: index === 0 ? '\n\n' : '\n' },
      { text: part.label, marks: ['b'] },
      { text: ` ${cut(part.text)}` },
    ])
  return [
    { text: title, marks: ['b'] },
    ...(text ? [{ text: `\n${cut(text)}` }] : []),
    ...lines(listed),
    ...lines(labelled),
    ...(note ? [{ text: `\n\n${cut(note)}`, marks: ['i'] } satisfies Run] : []),
  ]
}

function keyboardOf(buttons: Card['buttons']): InlineKeyboardMarkup | undefined {
  if (buttons.length === 0) return undefined
  const keys = buttons.map(({ label, value }) => ({
    text: clipped(label.replace(/\s+/g, ' '), BUTTON_LABEL_BYTES).toWellFormed(),
    callback_data: value,
  }))
  const shareRow = keys.every(({ text }) => text.length <= SHOWN_LABEL_CHARS / keys.length)
  return { inline_keyboard: shareRow ? [keys] : keys.map((key) => [key]) }
}
