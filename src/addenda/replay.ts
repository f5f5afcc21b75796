import { z } from 'zod'
import { describeIssues } from '../config/fields.ts'
import type { Config } from '../config/index.ts'
import { causeOf, refuse } from '../core/errors.ts'
import { endsWithQuestion } from './closing.ts'
import { type Composition, compose, isReadable } from './compose.ts'
import type { Addendum } from './extension/vocabulary.ts'
import type { AskModel } from './model/ask.ts'
import type { Moment, Showing, Utterance } from './situation.ts'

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

export type ReplayedConversation = z.output<typeof conversation>

export interface Replay {
  replies: number
  /** For how many of them the model was asked. */
  calls: number
  withAddenda: number
  violations: number
  /** The calls that were late, failed or gave a malformed answer. */
  failed: { conversation: ReplayedConversation['id']; turn: number; cause: string }[]
  /** The replies that break the format, each with the rules that it breaks. */
  broken: { conversation: ReplayedConversation['id']; turn: number; rules: string[] }[]
  /** `turn` is an index into the conversation's turns. */
  addenda: ({ conversation: ReplayedConversation['id']; turn: number } & Omit<Addendum, 'id' | 'to'>)[]
}

export function parseConversations(jsonl: string): ReplayedConversation[] {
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
export async function* repliesIn(
  { turns }: ReplayedConversation,
  { addenda: config, timeZone }: Config,
  ask?: AskModel,
): AsyncGenerator<Composition & { index: number }> {
  let talk: Utterance[] = []
  let shown: Showing[] = []
  let turn = 1
  for (const [index, { at, role, text }] of turns.entries()) {
    const now = { turn, atMs: new Date(at).getTime() }
    if (role === 'user') talk.push({ kind: 'message', id: String(index), ...now, text })
    if (role !== 'assistant') continue

    const reply = isReadable(text) && endsWithQuestion(text) ? `${text}\n\n${config.closing}` : text
    const situation = { turnId: `t${turn}`, to: 'user', now, timeZone, reply, talk, shown }
    const composed = isReadable(reply)
      ? await compose({ ...situation, notes: [], events: [], reminders: [], muted: [] }, config, ask)
      : { addenda: [], markdown: '', violations: [], doneNoteIds: [] }
    yield { ...composed, index }

    turn++
    const isInWindow = (moment: Moment): boolean => moment.turn > turn - Math.max(config.window, config.spacing + 1)
    talk = [...talk, { kind: 'reply', id: String(index), ...now, text: reply } as const].filter(isInWindow)
    shown = [...shown, ...composed.addenda.map((addendum) => ({ ...addendum, ...now }))].filter(isInWindow)
  }
}

export async function replay(
  conversations: readonly ReplayedConversation[],
  config: Config,
  { ask, onReply }: { ask?: AskModel; onReply?: () => void } = {},
): Promise<Replay> {
  const result: Replay = { replies: 0, calls: 0, withAddenda: 0, violations: 0, failed: [], broken: [], addenda: [] }
  for (const conversation of conversations) {
    for await (const { index, addenda, violations, call } of repliesIn(conversation, config, ask)) {
      const place = { conversation: conversation.id, turn: index }
      onReply?.()
      result.replies++
      if (call) result.calls++
      if (call?.failure !== undefined) result.failed.push({ ...place, cause: call.failure })
      if (addenda.length > 0) result.withAddenda++
      if (violations.length > 0) result.broken.push({ ...place, rules: violations })
      for (const { id: _id, to: _to, ...addendum } of addenda) result.addenda.push({ ...place, ...addendum })
    }
  }
  return { ...result, violations: result.broken.length }
}
