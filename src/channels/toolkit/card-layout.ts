import { OPTION_LETTERS } from '../../core/language/replies.ts'
import type { Card } from '../channel.ts'
import { clipped, sizeOf } from './split.ts'

// What the cards of all services have in common.

/** A phone shows about this much of a button that has a row to itself, and cuts off the rest. */
export const SHOWN_LABEL_CHARS = 30
/** Every service's button takes this much. */
export const BUTTON_LABEL_BYTES = 60

type Line = Card['details'][number]

/** A card's parts in the order that they are shown, with a label for each option. */
export interface Layout extends Pick<Card, 'title' | 'text' | 'details' | 'buttons' | 'input'> {
  options: Line[]
  /** Whether its buttons show the options whole, so that those need no listing. */
  buttonsSayAll: boolean
  /** That it is cut short, if it is, and then its note. */
  notes: string[]
  shortened: boolean
}

/**
 * Draws a card whole, or else with its longest texts cut ever shorter, until `draw` gives something that fits. Nothing
 * can be approved from a card that is cut short.
 */
export function fitted<Drawn>(card: Card, mostBytes: number, draw: (layout: Layout) => Drawn | undefined): Drawn {
  let drawn = draw(layoutOf(card))
  for (let bytes = mostBytes; drawn === undefined && bytes > 0; bytes = Math.floor(bytes * 0.8))
    drawn = draw(layoutOf(card, bytes))
  if (drawn === undefined) throw new Error('A card has too many parts for one message.')
  return drawn
}

const isShownWhole = (label: string): boolean =>
  label.length <= SHOWN_LABEL_CHARS && sizeOf(label) <= BUTTON_LABEL_BYTES

function layoutOf(card: Card, textBytes?: number): Layout {
  const { title, text, options, context, details, buttons, input, note, shortenedNote } = card
  const shortened = textBytes !== undefined
  const cut = (whole: string): string => (shortened ? clipped(whole, textBytes) : whole)
  // Each detail costs some room however short it is.
  const kept = shortened ? details.slice(0, Math.ceil(textBytes / 10)) : details
  return {
    title: cut(title),
    text: cut(text),
    options: options.map((label, index) => ({ label: `${OPTION_LETTERS[index]})`, text: cut(label) })),
    details: [...(context ? [context] : []), ...kept].map((line) => ({ label: cut(line.label), text: cut(line.text) })),
    buttons: buttons.filter(({ binding }) => !(binding && shortened)),
    buttonsSayAll: buttons.length > 0 && buttons.every(({ label }) => isShownWhole(label)),
    input,
    notes: [...(shortened ? [shortenedNote] : []), ...(note ? [cut(note)] : [])],
    shortened,
  }
}
