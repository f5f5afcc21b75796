import type { Card } from '../channel.ts'
import { BUTTON_LABEL_BYTES, fitted, type Layout } from '../toolkit/card-layout.ts'
import { clipped } from '../toolkit/split.ts'
import { withoutPings } from './text.ts'

export const INPUT_NAME = 'reply'
export const VALUE_PARAMETER = 'value'

/** Chat takes 32,000 bytes a message. The rest is for the thread's name. */
const LARGEST_CARD_BYTES = 31_000
const PREVIEW_BYTES = 300

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\n': '<br>' }

const asHtml = (text: string): string => text.replace(/[&<>\n]/g, (sign) => ENTITIES[sign] ?? sign)

/** A card as the fields of a Chat message. `target` is the function that its buttons call; without one it has none. */
export function cardMessage(card: Card, target: string | undefined): { content: object; shortened: boolean } {
  const fallbackText = withoutPings(clipped(`${card.title}: ${card.text}`, PREVIEW_BYTES))
  return fitted(card, LARGEST_CARD_BYTES, (layout) => {
    const drawn = { header: { title: layout.title }, sections: [{ widgets: widgetsOf(layout, target) }] }
    const content = { fallbackText, cardsV2: [{ cardId: card.kind, card: drawn }] }
    const fits = Buffer.byteLength(JSON.stringify(content)) <= LARGEST_CARD_BYTES
    return fits ? { content, shortened: layout.shortened } : undefined
  })
}

function widgetsOf(layout: Layout, target: string | undefined): object[] {
  const paragraph = (text: string): object => ({ textParagraph: { text } })
  const options = layout.options.map(({ label, text }) => `<b>${label}</b> ${asHtml(text)}`)
  return [
    paragraph(asHtml(layout.text)),
    ...(options.length > 0 && !(target && layout.buttonsSayAll) ? [paragraph(options.join('<br>'))] : []),
    ...layout.details.map(({ label, text }) => ({
      decoratedText: { topLabel: label, text: asHtml(text), wrapText: true },
    })),
    ...layout.notes.map((note) => paragraph(`<b>${asHtml(note)}</b>`)),
    ...(target ? controls(layout, target) : []),
  ]
}

function controls({ buttons, input }: Layout, target: string): object[] {
  const list = (shown: readonly { label: string; value: string }[]): object => ({
    buttonList: {
      buttons: shown.map(({ label, value }) => ({
        text: clipped(label, BUTTON_LABEL_BYTES),
        onClick: { action: { function: target, parameters: [{ key: VALUE_PARAMETER, value }] } },
      })),
    },
  })
  const field = input && [
    { textInput: { name: INPUT_NAME, label: input.label, type: 'MULTIPLE_LINE' } },
    list([{ label: input.button, value: input.value }]),
  ]
  return [...(buttons.length > 0 ? [list(buttons)] : []), ...(field ?? [])]
}
