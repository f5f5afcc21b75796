import { styleText } from 'node:util'

const FORMATS = ['bold', 'dim', 'italic', 'red', 'green', 'yellow', 'cyan', 'magenta'] as const

export type Tone = (typeof FORMATS)[number]
export type Style = Record<Tone, (text: string) => string> & { isOn: boolean }

export function createStyle(isOn: boolean): Style {
  const paint = (tone: Tone) => (text: string) =>
    isOn && text !== '' ? styleText(tone, text, { validateStream: false }) : text
  return { ...(Object.fromEntries(FORMATS.map((tone) => [tone, paint(tone)])) as Omit<Style, 'isOn'>), isOn }
}

/** Colour is for terminals, and for people who haven't set `NO_COLOR`. */
export function styleFor(stream: { isTTY?: boolean }, env = process.env): Style {
  return createStyle(stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb')
}
