import { z } from 'zod'
import { currencyCode, describeIssues, keysOf, listOf, positiveDuration } from '../config/fields.ts'
import { MOST_PATTERNS, pattern } from '../config/rules.ts'
import { causeOf, refuse } from '../core/errors.ts'
import { MOST_UNSENT_IDS } from '../core/events/session.ts'
import { OPERATOR, OPERATORS } from '../core/people/people.ts'
import { MOST_EVIDENCE } from '../core/state/evidence.ts'
import { GATES, type Metadata, MODES, type Owner, ROLES, STATUSES, STRATEGIES } from '../core/vocabulary.ts'
import { WINDOW_TURNS } from '../view/window.ts'
import { toJson } from './agent/output.ts'

export { WINDOW_TURNS }

/** Up to this many are told that four is the most. */
const MOST_OPTIONS_READ = 100
const MOST_REORDERED = 1000
/** As many as a step can propose. */
const MOST_ACTIONS_AT_ONCE = 200

/** An id or a name. It ends up in addresses and logs, so it is short, printable and no path. */
export const identifier = z
  .string()
  .min(1)
  .max(200)
  .refine(
    (text) => text.isWellFormed() && !/\p{Cc}|^\.\.?$/u.test(text),
    'expected printable text other than "." or ".."',
  )

const title = z.string().max(500)
const prose = z.string().max(20_000)
const strategy = z.enum(STRATEGIES)
const preview = z.object({ kind: z.enum(['diff', 'command', 'text']), text: z.string() })

/** A person's id, which then stands for their name too, or both. */
const personRef = z
  .union([identifier, z.object({ id: identifier, name: identifier.optional() })], {
    error: "expected a person's id, or { id, name }",
  })
  .transform((given) =>
    typeof given === 'string' ? { id: given, name: given } : { ...given, name: given.name ?? given.id },
  )

const owner = z
  .union([identifier, z.object({ id: identifier, name: identifier.optional(), role: z.enum(ROLES).optional() })], {
    error: "expected a person's id, or { id, name, role }",
  })
  .transform((given): Owner => {
    const { id, name = id, role } = typeof given === 'string' ? { id: given } : given
    return (role ?? (id === OPERATOR.id && OPERATOR.role)) === 'operator'
      ? { id, name, role: 'operator' }
      : { id, name }
  })

const metadata = z.record(identifier, z.unknown()).transform((given, context) => {
  try {
    return toJson(given) as Metadata
  } catch (error) {
    context.addIssue({ code: 'custom', message: `expected JSON (${causeOf(error)})` })
    return z.NEVER
  }
})

export const sessionInput = keysOf({
  id: identifier.optional(),
  title: title.optional(),
  goal: prose.optional(),
  mode: z.enum(MODES).optional(),
  owner: owner.optional(),
  assignee: personRef.optional(),
  metadata: metadata.optional(),
})
export type SessionInput = z.input<typeof sessionInput>

export const updateInput = keysOf({
  title: title.nullable().optional(),
  goal: prose.nullable().optional(),
  mode: z.enum(MODES).optional(),
  addenda: z.boolean().optional(),
  owner: owner.nullable().optional(),
  assignee: personRef.nullable().optional(),
  metadata: metadata.optional(),
})
export type UpdateInput = z.input<typeof updateInput>

/** `bytes` is taken and not believed, so that an attachment of a view or a step can be sent on as it is. */
const attachment = keysOf({
  url: z.string().min(1),
  mediaType: identifier,
  name: title.optional(),
  bytes: z.int().nonnegative().optional(),
})

export const messageInput = keysOf({
  id: identifier.optional(),
  text: z.string().default(''),
  author: identifier.optional(),
  attachments: z.array(attachment).default([]),
  now: z.boolean().optional(),
  whileBusy: strategy.optional(),
  reportsTyping: z.boolean().optional(),
  internal: z.boolean().optional(),
})
export type MessageInput = z.input<typeof messageInput>

export const editInput = keysOf({ text: z.string() })
export type EditInput = z.input<typeof editInput>

export const editingInput = keysOf({ active: z.boolean() })
export type EditingInput = z.input<typeof editingInput>

export const queueInput = keysOf({ messageIds: listOf(identifier, MOST_REORDERED) })
export type QueueInput = z.input<typeof queueInput>

export const releaseInput = keysOf({ all: z.boolean().optional(), whileBusy: strategy.optional() })
export type ReleaseInput = z.input<typeof releaseInput>

export const typingInput = keysOf({ author: identifier.optional(), active: z.boolean() })
export type TypingInput = z.input<typeof typingInput>

const announcedSeq = z.int().positive().optional()
const several = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[], z.input<Item>[]> =>
  listOf(item, MOST_ACTIONS_AT_ONCE).refine(({ length }) => length > 0, 'expected at least one')

export const approveInput = keysOf({
  args: z.unknown().optional(),
  allow: z
    .union([z.boolean(), z.literal('sandbox'), keysOf({ patterns: z.array(pattern).min(1).max(MOST_PATTERNS) })], {
      error: `expected true, "sandbox", or { patterns } with 1 to ${MOST_PATTERNS} of them`,
    })
    .optional(),
  announcedSeq,
})
export type ApproveInput = z.input<typeof approveInput>

export const approveManyInput = keysOf({ actions: several(keysOf({ id: identifier, announcedSeq })) })
export type ApproveManyInput = z.input<typeof approveManyInput>

export const rejectInput = keysOf({ reason: prose.optional() })
export type RejectInput = z.input<typeof rejectInput>

export const rejectManyInput = keysOf({ actionIds: several(identifier), reason: prose.optional() })
export type RejectManyInput = z.input<typeof rejectManyInput>

export const gateInput = keysOf({
  tool: identifier,
  args: z.unknown().optional(),
  /** With it, that session's mode and allowances count too. */
  sessionId: identifier.optional(),
})
export type GateInput = z.input<typeof gateInput>

export const answerInput = keysOf({ choice: z.string().trim().toUpperCase().optional(), text: z.string().optional() })
export type AnswerInput = z.input<typeof answerInput>

export const stopInput = keysOf({
  turnId: identifier.optional(),
  unsentIds: listOf(identifier, MOST_UNSENT_IDS).optional(),
  /** Lets a tool that is running finish, as a typed "wait" does. */
  gentle: z.boolean().optional(),
})
export type StopInput = z.input<typeof stopInput>

export const takeOverInput = keysOf({ force: z.boolean().optional() })
export type TakeOverInput = z.input<typeof takeOverInput>

export const concludeInput = keysOf({
  outcome: z.string(),
  rationale: prose.default(''),
  actionIds: listOf(identifier, MOST_EVIDENCE).optional(),
  questionIds: listOf(identifier, MOST_EVIDENCE).optional(),
})
export type ConcludeInput = z.input<typeof concludeInput>

export const listInput = keysOf({
  status: z.enum(STATUSES).optional(),
  needsYou: z.boolean().optional(),
  search: title.optional(),
  owner: identifier.optional(),
  assignee: identifier.nullable().optional(),
  metadata: z
    .record(identifier, z.union([title, z.number(), z.boolean()]).transform(String))
    .refine((wanted) => Object.keys(wanted).length <= 20, 'expected 20 keys at most')
    .optional(),
  cursor: z.string().optional(),
  limit: z.int().min(1).max(500).default(50),
})
export type ListInput = z.input<typeof listInput>

export const pageInput = keysOf({
  turns: z.int().positive().default(WINDOW_TURNS),
  before: z.int().positive().optional(),
})
export type PageInput = z.input<typeof pageInput>

export const rangeInput = keysOf({
  after: z.int().nonnegative().default(0),
  limit: z.int().positive().default(Number.MAX_SAFE_INTEGER),
})
export type RangeInput = z.input<typeof rangeInput>

export const historyInput = keysOf({
  limit: z.int().positive().optional(),
  before: z.int().positive().optional(),
})

export const questionInput = keysOf({
  text: prose.trim().min(1),
  options: listOf(title.trim().min(1), MOST_OPTIONS_READ)
    .refine(({ length }) => length !== 1 && length <= 4, 'expected two to four options, or none')
    .default([]),
  context: prose.optional(),
  deadline: positiveDuration.optional(),
})

export const stepQuestionInput = keysOf({ ...questionInput.shape, to: z.literal(OPERATORS).optional() })

export const reasonInput = prose.optional()

const workdir = z.string().optional()

export const subjectInput = z
  .union(
    [
      z.object({ workdir, command: z.string(), cwd: z.string().optional() }),
      z.object({ workdir, paths: z.array(z.string()), access: z.enum(['read', 'edit', 'write']).optional() }),
    ],
    { error: 'expected { command } or { paths }' },
  )
  .optional()

export const permitInput = z.object({
  tool: z.string().default('permit'),
  description: z.string().min(1),
  participantDescription: z.string().min(1).optional(),
  args: z.unknown().optional(),
  gate: z.enum(GATES).default('approve'),
  reason: z.string().optional(),
  preview: preview.optional(),
  subject: subjectInput,
})

export const activityInput = keysOf({
  id: z.string(),
  kind: z.enum(['plan', 'tool']),
  title: z.string(),
  state: z.enum(['running', 'done', 'failed']),
  details: z.array(preview).optional(),
})

export const usageInput = z.object({
  inputTokens: z.number().nonnegative(),
  outputTokens: z.number().nonnegative(),
  cachedTokens: z.number().nonnegative().optional(),
  cost: z.object({ amount: z.number().nonnegative(), currency: currencyCode }).optional(),
})

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown, name?: string): z.output<Schema> {
  const parsed = schema.safeParse(input)
  if (parsed.success) return parsed.data
  return refuse('invalid_input', `${name ? `${name}: ` : ''}${describeIssues(parsed.error)}`)
}
