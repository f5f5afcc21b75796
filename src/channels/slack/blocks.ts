import type { ChatPostMessageArguments } from '@slack/web-api'
import type { Card } from '../channel.ts'
import { BUTTON_LABEL_BYTES, fitted, type Layout } from '../toolkit/card-layout.ts'
import { clipped } from '../toolkit/split.ts'
import { escaped } from './text.ts'

export const INPUT_ID = 'reply'

/** Slack is reported to refuse blocks of over about 13,000 characters in all. */
const LARGEST_CARD_BYTES = 12_000
const PREVIEW_BYTES = 300

type Blocks = Extract<ChatPostMessageArguments, { blocks: unknown }>['blocks']

/** With blocks, `text` is only for the notification. */
export interface SlackContent {
  text: string
  blocks: Blocks
  shortened?: boolean
}

/** Without `verbatim` Slack would make a mention of "@here". A post of blocks is not marked "(edited)" as its draft grows. */
export const textContent = (text: string): SlackContent => ({
  text,
  blocks: [{ type: 'section', expand: true, text: { type: 'mrkdwn', text, verbatim: true } }],
})

export function cardContent(card: Card): SlackContent {
  const text = escaped(clipped(`${card.title}: ${card.text}`, PREVIEW_BYTES))
  return fitted(card, LARGEST_CARD_BYTES, (layout) => {
    const blocks = [face(layout), ...controls(layout)]
    const fits = Buffer.byteLength(JSON.stringify(blocks)) <= LARGEST_CARD_BYTES
    return fits ? { text, blocks, shortened: layout.shortened } : undefined
  })
}

/** Slack reads no mentions in these fields. The space of no width is for whatever copies them elsewhere. */
const literal = (text: string): string => text.replace(/<(?=[!@])/g, '<\u200b')

/** Rich text has no marks, so a tool's arguments are shown to the letter. */
function face({ title, text, options, buttonsSayAll, details, notes }: Layout): Blocks[number] {
  const words = (said: string, style?: { bold?: true; italic?: true }): object[] =>
    said === '' ? [] : [{ type: 'text', text: literal(said), style }]
  const line = (label: string, said: string): object[] => [...words(`\n${label} `, { bold: true }), ...words(said)]
  const elements = [
    ...words(title, { bold: true }),
    ...words(`\n${text}`),
    ...(buttonsSayAll ? [] : options).flatMap((option) => line(option.label, option.text)),
    ...details.flatMap((detail) => line(`${detail.label}:`, detail.text)),
    ...notes.flatMap((note) => words(`\n${note}`, { italic: true })),
  ]
  return { type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] } as Blocks[number]
}

function controls({ buttons, input }: Layout): Blocks {
  const plain = (text: string): { type: 'plain_text'; text: string; emoji: false } => ({
    type: 'plain_text',
    text: clipped(literal(text), BUTTON_LABEL_BYTES),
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
  const rows = buttons.length > 0 ? [row(buttons, 'choice')] : []
  if (!input) return rows
  const element = { type: 'plain_text_input', action_id: INPUT_ID, multiline: true } as const
  return [
    ...rows,
    { type: 'input', block_id: INPUT_ID, label: plain(input.label), element },
    row([{ label: input.button, value: input.value }], 'send'),
  ]
}
