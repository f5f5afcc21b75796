import { z } from 'zod'
import { describeIssues } from '../config/fields.ts'
import type { Config } from '../config/index.ts'
import { causeOf, refuse } from '../core/errors.ts'
import type { Addendum } from '../core/events/addenda.ts'
import { endsWithQuestion } from './closing.ts'
import { compose } from './compose.ts'
import { errorsIn } from './format/validate.ts'
import { read } from './language/read.ts'
import { Tracker } from './topics/tracker.ts'
import type { Thresholds } from './utility.ts'

const conversation = z.object({
  id: z.union([z.string(), z.number()]),
  turns: z.array(
    z.object({
      at: z.union([z.string(), z.number()]).refine((at) => !Number.isNaN(new Date(at).getTime()), 'expected a time'),
      role: z.string(),
      text: z.string(),
    }),
  ),
})

export type Conversation = z.output<typeof conversation>

export interface Replay {
  replies: number
  withAddenda: number
  violations: number
  /** The replies that break the format, each with the rules that it breaks. */
  broken: { conversation: Conversation['id']; turn: number; rules: string[] }[]
  /** `turn` is an index into the conversation's turns. */
  addenda: ({ conversation: Conversation['id']; turn: number } & Omit<Addendum, 'id' | 'to'>)[]
}

export function parseConversations(jsonl: string): Conversation[] {
  return jsonl.split('\n').flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : [conversation.parse(JSON.parse(line.trim()))]
    } catch (error) {
      const cause = error instanceof z.ZodError ? describeIssues(error).split('\n', 1)[0] : causeOf(error)
      return refuse('invalid_input', `Line ${index + 1} is no conversation: ${cause}`)
    }
  })
}

/** Offers each assistant turn as a reply of the model agent, which closes one that ends with a question. */
export async function replay(
  conversations: readonly Conversation[],
  config: Config,
  options: { thresholds?: Thresholds; onTurn?: () => void } = {},
): Promise<Replay> {
  const { thresholds = config.addenda.thresholds, onTurn } = options
  const result: Replay = { replies: 0, withAddenda: 0, violations: 0, broken: [], addenda: [] }
  for (const { id, turns } of conversations) {
    const tracker = new Tracker()
    let turn = 1
    for (const [index, { at, role, text }] of turns.entries()) {
      onTurn?.()
      if (role !== 'user' && role !== 'assistant') continue
      const now = { turn, atMs: new Date(at).getTime() }
      const utterance = { ...now, by: role === 'user' ? 'person' : 'agent', id: String(index), text } as const
      const reading = read(utterance, config.timeZone)
      tracker.hear(utterance, reading)
      if (role === 'user') continue

      tracker.forgetBefore(++turn - config.addenda.window)
      const main = endsWithQuestion(text) ? `${text}\n\n${config.addenda.closing}` : text
      const reply = { turnId: `t${now.turn}`, to: 'user', text: main, content: reading.content, thresholds }
      const { addenda, suffix } = await compose(tracker, { ...reply, now, muted: [], events: [] }, config)
      result.replies++
      if (addenda.length > 0) result.withAddenda++
      const rules = errorsIn(main + suffix).map(({ rule }) => rule)
      if (rules.length > 0) result.broken.push({ conversation: id, turn: index, rules })
      for (const { id: _id, to: _to, ...addendum } of addenda) {
        tracker.show(addendum.topic, now)
        result.addenda.push({ conversation: id, turn: index, ...addendum })
      }
    }
  }
  return { ...result, violations: result.broken.length }
}
