import type { Card } from '../channel.ts'
import { clipped, sizeOf } from '../split.ts'
import { withoutPings } from './text.ts'

export const INPUT_NAME = 'reply'
export const VALUE_PARAMETER = 'value'

/** Chat takes 32,000 bytes a message. The rest is for the thread's name. */
const LARGEST_CARD_BYTES = 31_000
const BUTTON_LABEL_BYTES = 60
const PREVIEW_BYTES = 300

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\n': '<br>' }

const asHtml = (text: string): string => text.replace(/[&<>\n]/g, (sign) => ENTITIES[sign] ?? sign)

/**
 * A card as the fields of a Chat message. `target` is the function that its buttons call; without one it has none.
 * One that is too large has its longest texts cut short, and says so.
 */
export function cardMessage(card: Card, target: string | undefined): { content: object; shortened: boolean } {
  for (let textBytes: number | undefined; ; textBytes = Math.floor((textBytes ?? LARGEST_CARD_BYTES) * 0.8)) {
    const content = drawn(card, target, textBytes)
    if (textBytes === 0 || Buffer.byteLength(JSON.stringify(content)) <= LARGEST_CARD_BYTES)
      return { content, shortened: textBytes !== undefined }
  }
}

function drawn(card: Card, target: string | undefined, textBytes: number | undefined): object {
  const html = (text: string): string => asHtml(textBytes === undefined ? text : clipped(text, textBytes))
  const paragraph = (text: string): object => ({ textParagraph: { text } })
  const options = card.options.map((label, index) => `<b>${'ABCD'[index]})</b> ${html(label)}`)
  // A button shows only the start of a long label.
  const buttonsSayAll =
    target && card.buttons.length > 0 && card.buttons.every(({ label }) => sizeOf(label) <= BUTTON_LABEL_BYTES)
  const details = [...(card.context ? [card.context] : []), ...card.details]
  const widgets = [
    paragraph(html(card.text)),
    ...(options.length > 0 && !buttonsSayAll ? [paragraph(options.join('<br>'))] : []),
    ...details.map(({ label, text }) => ({ decoratedText: { topLabel: label, text: html(text), wrapText: true } })),
    ...(textBytes === undefined ? [] : [paragraph(`<i>${asHtml(card.shortenedNote)}</i>`)]),
    ...(card.note ? [paragraph(`<b>${html(card.note)}</b>`)] : []),
    ...(target ? controls(card, target, textBytes === undefined) : []),
  ]
  return {
    fallbackText: withoutPings(clipped(`${card.title}: ${card.text}`, PREVIEW_BYTES)),
    cardsV2: [{ cardId: card.kind, card: { header: { title: card.title }, sections: [{ widgets }] } }],
  }
}

function controls({ buttons, input }: Card, target: string, isWhole: boolean): object[] {
  const list = (shown: readonly { label: string; value: string }[]): object => ({
    buttonList: {
      buttons: shown.map(({ label, value }) => ({
        text: clipped(label, BUTTON_LABEL_BYTES),
        onClick: { action: { function: target, parameters: [{ key: VALUE_PARAMETER, value }] } },
      })),
    },
  })
  const offered = buttons.filter(({ binding }) => isWhole || !binding)
  const field = input && [
    { textInput: { name: INPUT_NAME, label: input.label, type: 'MULTIPLE_LINE' } },
    list([{ label: input.button, value: input.value }]),
  ]
  return [...(offered.length > 0 ? [list(offered)] : []), ...(field ?? [])]
}
