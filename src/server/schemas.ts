import { z } from 'zod'
import { CONFINEMENTS, GATES, MODES, ROLES, STATUSES } from '../core/vocabulary.ts'

// What the API answers, for its OpenAPI description. Objects are open, since a release may add fields.

const text = z.string()
const instant = z.iso.datetime()
const status = z.enum(STATUSES)
const mode = z.enum(MODES)

export const errorSchema = z.looseObject({ error: z.looseObject({ code: text, message: text }) }).meta({ id: 'Error' })

export const receiptSchema = z
  .looseObject({ id: text, number: z.int(), duplicate: z.boolean() })
  .meta({ id: 'Receipt' })

export const personSchema = z
  .looseObject({ id: text, name: text, role: z.enum(ROLES), timeZone: text.optional() })
  .meta({ id: 'Person' })

const personRef = z.looseObject({ id: text, name: text })

export const issuedTokenSchema = z.looseObject({
  id: text.describe("The token's id, by which it is revoked."),
  name: text,
  token: text.describe('It is shown only this once.'),
})

export const tokenInfoSchema = z.looseObject({
  id: text,
  kind: z.enum([...ROLES, 'asker']),
  name: text,
  personId: text,
  sessionId: text.optional(),
  createdAt: instant.optional(),
  issuedBy: text.optional(),
  expiresAt: instant.optional(),
})

export const linkSchema = z.looseObject({ channel: text, account: text, person: personSchema })

export const eventsSchema = z.looseObject({
  events: z.array(z.looseObject({ seq: z.int(), at: instant, type: text }).meta({ id: 'Event' })),
})

const message = z.looseObject({
  id: text,
  number: z.int(),
  author: text,
  role: z.enum(ROLES),
  text,
  attachments: z.array(
    z.looseObject({
      url: text.describe("With `bytes`, a path from where the server is mounted, to fetch with the reader's token."),
      mediaType: text,
      name: text.optional(),
      bytes: z.int().optional().describe('Its size, if Turnwise holds its content.'),
    }),
  ),
  at: instant,
  state: z.enum(['batching', 'queued', 'delivered', 'held', 'withdrawn', 'control']),
  fate: z.enum(['queued', 'joined', 'restarted', 'alongside']).optional(),
})

const turn = z.looseObject({
  id: text,
  number: z.int(),
  messageIds: z.array(text),
  text,
  state: z.enum(['live', 'done', 'stopped', 'failed']),
  cause: text.optional(),
  steps: z.array(z.looseObject({ id: text, state: z.enum(['live', 'done', 'stopped', 'failed', 'discarded']), text })),
})

const ruleGate = z.enum([...GATES, 'never'])
const rule = z.looseObject({ tool: text, match: text.optional(), gate: ruleGate, reason: text.optional() })
const confinement = z.enum(CONFINEMENTS).optional()

export const gateSchema = z.looseObject({
  gate: ruleGate,
  passes: z.enum(['auto', 'allowance']).optional().describe('What would let it through that gate with nobody asked.'),
  why: text,
  rule: rule.optional(),
  confinement,
  parts: z.array(z.looseObject({ text, gate: ruleGate, why: text })),
  suggestedPatterns: z.array(text),
})

const action = z.looseObject({
  id: text,
  turnId: text,
  tool: text,
  args: z.unknown(),
  description: text,
  gate: z.enum(GATES),
  ruling: z
    .looseObject({
      why: text,
      rule: rule.optional(),
      mustAsk: z.literal(true).optional(),
      suggestedPatterns: z.array(text),
    })
    .optional()
    .describe('How it came by its gate. Only operators get it.'),
  confinement,
  state: z.enum([
    'held',
    'undo_window',
    'awaiting_approval',
    'ready',
    'running',
    'done',
    'failed',
    'rejected',
    'superseded',
    'cancelled',
    'interrupted',
    'suggested',
  ]),
  code: text.optional(),
  dueAt: instant.optional(),
  output: z.unknown().optional(),
  reason: text.optional(),
})

const question = z.looseObject({
  id: text,
  text,
  options: z.array(text),
  state: z.enum(['open', 'answered', 'expired', 'withdrawn']),
  answer: z.looseObject({ choice: text.optional(), text: text.optional(), late: z.boolean(), by: text }).optional(),
})

const header = {
  id: text,
  status,
  needsYou: z.boolean(),
  mode,
  title: text.nullable(),
  goal: text.nullable(),
  owner: personRef.nullable(),
  assignee: personRef.nullable(),
  metadata: z.record(text, z.unknown()),
  createdAt: instant,
  updatedAt: instant,
}

const evidence = z
  .union([
    z.looseObject({ actionId: text, description: text, state: text, editedTo: text.optional() }),
    z.looseObject({ questionId: text, description: text, answer: text, by: text }),
  ])
  .meta({ id: 'Evidence' })

export const viewSchema = z
  .looseObject({
    ...header,
    seq: z.int().describe('The last event that the view shows. Follow events from here.'),
    people: z.array(personSchema),
    paused: z.looseObject({ reason: text, by: text.optional(), at: instant, untilAt: instant.optional() }).nullable(),
    takenOver: z.looseObject({ by: text, at: instant }).nullable(),
    takeOverRequest: z.looseObject({ reason: text.optional(), at: instant }).nullable(),
    messages: z.array(message),
    batches: z.array(z.looseObject({ id: text, author: text, dueAt: instant })),
    turns: z.array(turn),
    notices: z.array(z.looseObject({ turnId: text.optional(), kind: text, text })),
    actions: z.array(action),
    questions: z.array(question),
    wakes: z.array(
      z.looseObject({ id: text, note: text, dueAt: instant, for: text, reminder: z.boolean().optional() }),
    ),
    allowances: z.array(
      z.looseObject({
        id: text,
        tool: text,
        args: z.unknown(),
        description: text,
        patterns: z.array(text).optional(),
        sandbox: z.literal(true).optional(),
      }),
    ),
    citable: z
      .looseObject({ latest: z.array(evidence), earlierCount: z.int() })
      .nullable()
      .describe('What a verdict can rest on. Only operators get it.'),
    verdict: z
      .looseObject({
        outcome: text,
        rationale: text,
        by: text,
        at: instant,
        evidence: z.array(evidence),
        uncitedCount: z.int().optional(),
      })
      .nullable(),
    summary: z
      .looseObject({ text, throughTurn: z.int(), mayHaveTakenEffect: z.array(text), at: instant })
      .nullable()
      .describe('What the agent reads in place of the old turns. Only operators get it.'),
    earlier: z.int().nullable().describe('Pass it as `before` to get the turns before this window.'),
  })
  .meta({ id: 'View' })

const match = z
  .looseObject({
    kind: z.enum(['message', 'reply', 'question', 'answer', 'title', 'goal']),
    id: text.nullable().describe("The id of the message, of the reply's step, or of the question."),
    author: text.nullable(),
    turn: z.int().nullable().describe('The turn with which a view shows it; null if the latest view does.'),
    text,
    ranges: z.array(z.array(z.int()).length(2)).describe('The start and end of each part of `text` to mark.'),
  })
  .describe('In a search: the latest passage that matches.')

export const listSchema = z.looseObject({
  sessions: z.array(
    z.looseObject({ ...header, opening: text.nullable(), match: match.optional() }).meta({ id: 'Summary' }),
  ),
  indexing: z.literal(true).optional().describe('The search index is behind, so sessions may be missing.'),
  next: text.nullable().describe('Pass it as `cursor` for the next page.'),
})

export const handoffSchema = z.looseObject({
  sessionId: text,
  status,
  batches: z.array(z.looseObject({ author: text, dueAt: instant })),
  actions: z.array(z.looseObject({ id: text, description: text, startedAt: instant, expiresAt: instant.nullable() })),
  questions: z.array(z.looseObject({ id: text, text })),
  turns: z.array(z.looseObject({ id: text, messageIds: z.array(text) })),
})

export const infoSchema = z.looseObject({
  version: text,
  person: personSchema,
  verbs: z.array(text).describe('What the caller may do, if only for what is their own.'),
  tokenId: text.optional(),
  sessionId: text.optional(),
  agent: z.looseObject({ name: text, greeting: text.optional() }),
  outcomes: z.array(text),
  addenda: z.boolean(),
  limits: z.looseObject({ textBytes: z.int(), attachments: z.int(), requestBytes: z.int() }),
  problems: z.array(z.looseObject({ key: text, message: text, since: instant })),
})

/** Parameters of a query arrive as text. */
export const queryNumber = z
  .string()
  .regex(/^\d{1,15}$/, 'expected a whole number')
  .transform(Number)
export const queryFlag = z.enum(['true', 'false']).transform((flag) => flag === 'true')
