import type { AdapterPostableMessage, ButtonElement, CardChild } from 'chat'
import { OPTION_LETTERS } from '../../core/replies.ts'
import type { Card } from '../channel.ts'
import { clipped, headOf, sizeOf } from '../split.ts'
import type { Profile } from './profiles/profile.ts'
import { inert } from './text.ts'

const TITLE_BYTES = 56
/** Stands in for the buttons of a settled card, where they cannot be taken away. */
const SPENT: ButtonElement = { type: 'button', id: 'spent', label: '—', disabled: true }

interface Drawn {
  postable: AdapterPostableMessage
  /** All of its words but the title. */
  body: string
  shortened: boolean
}

/**
 * A card in Chat SDK's elements, or as a text if the adapter has no buttons or too few. One that is too large has its
 * longest texts cut short, and says so.
 */
export function drawCard(card: Card, profile: Profile, isRedraw = false): Drawn {
  const { syntax, labelChars } = profile
  const fits = card.buttons.length > 0 && card.buttons.length <= profile.buttons
  const isText = !fits && !(profile.keepsButtons && profile.buttons > 0)
  const title = syntax.escape(clipped(card.title, TITLE_BYTES))
  const roomBytes = (isText ? profile.textBytes : profile.cardBytes) - sizeOf(`${title}\n\n`)
  const { body, shortened } = bodyWithin(card, profile, roomBytes)
  if (isText) return { postable: syntax.postable(`${title}\n\n${body}`), body: `${title}\n\n${body}`, shortened }

  const buttons = (fits ? card.buttons : [])
    .filter(({ binding }) => !(binding && shortened))
    .map(({ label, value }): ButtonElement => ({ type: 'button', id: value, label: labelOf(label, labelChars) }))
  if (buttons.length === 0 && isRedraw && profile.keepsButtons) buttons.push(SPENT)
  const children: CardChild[] = [{ type: 'text', content: body }]
  if (buttons.length > 0) children.push({ type: 'actions', children: buttons })
  return { postable: { card: { type: 'card', title, children } }, body, shortened }
}

function labelOf(label: string, maxChars: number): string {
  const line = inert(label).replace(/\s+/g, ' ')
  return line.length <= maxChars ? line : `${line.slice(0, maxChars - 1).replace(/\p{Surrogate}$/u, '')}…`
}

function bodyWithin(card: Card, { syntax }: Profile, roomBytes: number): Omit<Drawn, 'postable'> {
  const details = [...(card.context ? [card.context] : []), ...card.details]
  for (let textBytes: number | undefined; ; textBytes = Math.floor((textBytes ?? roomBytes) * 0.8)) {
    const cut = (text: string): string => (textBytes === undefined ? text : clipped(text, textBytes))
    const shortened = textBytes !== undefined
    const paragraphs = [
      cut(card.text),
      // A button shows only the start of a long label.
      card.options.map((label, index) => `${OPTION_LETTERS[index]}) ${cut(label)}`).join('\n'),
      ...details.map(({ label, text }) => `${label}: ${cut(text)}`),
      shortened && card.shortenedNote,
      card.note && cut(card.note),
    ]
    const body = syntax.escape(paragraphs.filter(Boolean).join('\n\n')).trim()
    if (sizeOf(body) <= roomBytes || textBytes === 0) return { body: headOf(body, roomBytes), shortened }
  }
}
