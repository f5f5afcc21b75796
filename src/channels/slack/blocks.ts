import type { ChatPostMessageArguments } from '@slack/web-api'
import type { Card } from '../channel.ts'
import { clipped } from '../split.ts'
import { escaped } from './text.ts'

export const INPUT_ID = 'reply'

/** Slack is reported to refuse blocks of over about 13,000 characters in all. */
const LARGEST_CARD_BYTES = 12_000
/** A label may have 75 characters, of which about 30 are shown. */
const LABEL_BYTES = 70
const SHOWN_LABEL_CHARS = 30
const PREVIEW_BYTES = 300

type Blocks = Extract<ChatPostMessageArguments, { blocks: unknown }>['blocks']

/** With blocks, `text` is only for the notification. */
export interface Content {
  text: string
  blocks: Blocks
  shortened?: boolean
}

/** Without `verbatim` Slack would make a mention of "@here". A post of blocks is not marked "(edited)" as its draft grows. */
export const textContent = (text: string): Content => ({
  text,
  blocks: [{ type: 'section', expand: true, text: { type: 'mrkdwn', text, verbatim: true } }],
})

/** A card that is too large has its longest texts cut short, and says so. */
export function cardContent(card: Card): Content {
  const text = escaped(clipped(`${card.title}: ${card.text}`, PREVIEW_BYTES))
  let blocks = [face(card, (whole) => whole), ...controls(card, true)]
  const isTooLarge = (): boolean => Buffer.byteLength(JSON.stringify(blocks)) > LARGEST_CARD_BYTES
  const shortened = isTooLarge()
  const note = [card.note, card.shortenedNote].filter(Boolean).join('\n')
  for (let bytes = LARGEST_CARD_BYTES; isTooLarge() && bytes > 0; bytes = Math.floor(bytes * 0.8)) {
    // Each detail costs some room however short it is.
    const details = card.details.slice(0, Math.ceil(bytes / 10))
    blocks = [face({ ...card, details, note }, (whole) => clipped(whole, bytes)), ...controls(card, false)]
  }
  return { text, blocks, shortened }
}

/** Slack reads no mentions in these fields. The space of no width is for whatever copies them elsewhere. */
const literal = (text: string): string => text.replace(/<(?=[!@])/g, '<\u200b')

/** Rich text has no marks, so a tool's arguments are shown to the letter. */
function face(card: Card, cut: (text: string) => string): Blocks[number] {
  const { title, text, options, buttons, context, details, note } = card
  const words = (said: string, style?: { bold?: true; italic?: true }): object[] =>
    said === '' ? [] : [{ type: 'text', text: literal(said), style }]
  const line = (label: string, said: string): object[] => [...words(`\n${label} `, { bold: true }), ...words(cut(said))]
  const buttonsSayAll = buttons.length > 0 && buttons.every(({ label }) => label.length <= SHOWN_LABEL_CHARS)
  const elements = [
    ...words(cut(title), { bold: true }),
    ...words(`\n${cut(text)}`),
    ...(buttonsSayAll ? [] : options).flatMap((label, index) => line(`${'ABCD'[index]})`, label)),
    ...[...(context ? [context] : []), ...details].flatMap((detail) => line(`${cut(detail.label)}:`, detail.text)),
    ...words(note ? `\n${cut(note)}` : '', { italic: true }),
  ]
  return { type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] } as Blocks[number]
}

function controls({ buttons, input }: Card, isWhole: boolean): Blocks {
  const plain = (text: string): { type: 'plain_text'; text: string; emoji: false } => ({
    type: 'plain_text',
    text: clipped(literal(text), LABEL_BYTES),
    emoji: false,
  })
  const row = (shown: readonly { label: string; value: string }[], name: string): Blocks[number] => ({
    type: 'actions',
    elements: shown.map(({ label, value }, index) => ({
      type: 'button',
      action_id: `${name}-${index}`,
      text: plain(label),
      value,
    })),
  })
  const offered = buttons.filter(({ binding }) => isWhole || !binding)
  const rows = offered.length > 0 ? [row(offered, 'choice')] : []
  if (!input) return rows
  const element = { type: 'plain_text_input', action_id: INPUT_ID, multiline: true } as const
  return [
    ...rows,
    { type: 'input', block_id: INPUT_ID, label: plain(input.label), element },
    row([{ label: input.button, value: input.value }], 'send'),
  ]
}
