import { z } from 'zod'
import { STICKERS } from '../extension/notes.ts'
import { MARKER } from '../format/contract.ts'
import { rounded } from '../utility.ts'
import { asText } from '../words.ts'

const MOST_FINDINGS = 5
const MOST_TEXT_CHARS = 700
/** A link or a mention could be planted by whoever wrote a calendar's event, and a marker would start another block. */
const UNFIT = new RegExp(String.raw`://|\bwww\.|(?<![\p{L}\p{N}])@[\p{L}\p{N}]|[${MARKER}─]`, 'iu')
const UNSEEN = /[\s\p{Cc}\u202A-\u202E\u2066-\u2069]+/gu
const LEADING_EMOJI = /^(?:\p{Extended_Pictographic}|\p{Emoji_Modifier}|\uFE0F|\u200D| )+/u

const line = (mostChars: number): z.ZodType<string> =>
  z
    .string()
    .max(mostChars)
    .transform((text) => text.toWellFormed().replace(UNSEEN, ' ').replace(LEADING_EMOJI, '').trim())

const score = z.number().min(0).max(1).transform(rounded)
const quote = line(500)

const finding = z.object({
  topic: line(200).refine((topic) => /[\p{L}\p{N}]/u.test(topic)),
  quote: quote.nullish(),
  note: z.string().nullish(),
  event: z.string().nullish(),
  scores: z.object({
    recency: score,
    frequency: score,
    promise: score,
    emotion: score,
    action: score,
    redundancy: score,
  }),
  sticker: z
    .unknown()
    .optional()
    .transform((name) => Object.entries(STICKERS).find((entry) => entry.some((each) => each === name))?.[1]),
  text: line(MOST_TEXT_CHARS)
    .refine((text) => !UNFIT.test(text))
    .transform(asText),
})

const answer = z.object({
  open: z.array(finding).max(MOST_FINDINGS),
  done: z.array(z.object({ note: z.string(), quote })).nullish(),
})

export type Finding = z.output<typeof finding>
export type ModelFindings = z.output<typeof answer>

/** Models put a fence or a sentence around their JSON, so it is read from the first brace to the last. */
export function readAnswer(text: string): ModelFindings {
  try {
    return answer.parse(JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)))
  } catch (error) {
    // The parsers' own messages would quote the conversation.
    const place = error instanceof z.ZodError ? error.issues[0]?.path.join('.') : undefined
    throw new Error(place ? `its answer has no fitting "${place}"` : 'its answer was not the JSON that was asked for')
  }
}
