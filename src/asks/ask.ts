import { z } from 'zod'
import { positiveDuration } from '../config/fields.ts'
import { identifier, questionInput } from '../runtime/inputs.ts'

/** The longest that one call waits. MCP clients and many proxies give up after a minute. */
export const LONGEST_WAIT_MS = 50_000

const { text, options, context } = questionInput.shape

/** A script gets only the label, and compares it without case. */
const areDistinct = (labels: string[]): boolean =>
  new Set(labels.map((label) => label.toLowerCase())).size === labels.length

export const askInput = questionInput.extend({
  text: text.describe('The question. It must make sense to somebody who has seen nothing else.'),
  options: options
    .refine(areDistinct, 'expected labels that are all different')
    .describe('Two to four short labels to choose from, or none for a free answer.'),
  context: context.describe('What the person needs to know in order to decide.'),
  deadline: positiveDuration.optional().describe('After this long, such as "2h", the question counts as expired.'),
  key: identifier.optional().describe('Your name for the question. The same key gives the same question again.'),
})
export type AskInput = z.input<typeof askInput>

/** A script's question, as its asker sees it. */
export const askSchema = z.object({
  key: z.string(),
  sessionId: z.string(),
  state: z.enum(['open', 'answered', 'expired', 'withdrawn']),
  text: z.string(),
  options: z.array(z.string()),
  askedAt: z.string(),
  answer: z
    .object({
      choice: z.string().optional(),
      label: z.string().optional(),
      text: z.string().optional(),
      late: z.boolean(),
      by: z.string(),
      via: z.string(),
      at: z.string(),
    })
    .optional(),
})
export type Ask = z.output<typeof askSchema>

/** One asker's questions, in this process or over HTTP. There is no way to answer one here. */
export interface Asks {
  ask(input: AskInput): Promise<Ask>
  /** The question as soon as it is no longer open, or as it stands after `waitMs` or an abort. */
  wait(key: string, waitMs: number, signal?: AbortSignal): Promise<Ask>
  /** Takes the question back. One that was answered first stays answered. */
  withdraw(key: string): Promise<Ask>
}
