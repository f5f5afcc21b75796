import type { InlineKeyboardMarkup } from 'grammy/types'
import type { Card } from '../channel.ts'
import { BUTTON_LABEL_BYTES, fitted, type Layout, SHOWN_LABEL_CHARS } from '../toolkit/card-layout.ts'
import { clipped } from '../toolkit/split.ts'
import { htmlOf, LONGEST_TEXT, type StyledText } from './html.ts'

export interface DrawnCard {
  html: string
  keyboard?: InlineKeyboardMarkup
  shortened?: boolean
}

/** A card as one message. */
export const drawCard = (card: Card): DrawnCard =>
  fitted(card, LONGEST_TEXT, (layout) => {
    const html = htmlOf(runsOf(layout))
    return html === undefined ? undefined : { html, keyboard: keyboardOf(layout.buttons), shortened: layout.shortened }
  })

function runsOf({ title, text, options, buttonsSayAll, details, notes }: Layout): StyledText[] {
  const lines = (parts: Layout['details'], colon = ''): StyledText[] =>
    parts.flatMap((part, index) => [
      { text: index === 0 ? '\n\n' : '\n' },
      { text: part.label + colon, marks: ['b'] },
      { text: ` ${part.text}` },
    ])
  return [
    { text: title, marks: ['b'] },
    ...(text ? [{ text: `\n${text}` }] : []),
    ...lines(buttonsSayAll ? [] : options),
    ...lines(details, ':'),
    ...notes.map((note): StyledText => ({ text: `\n\n${note}`, marks: ['i'] })),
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
