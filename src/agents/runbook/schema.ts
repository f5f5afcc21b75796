import { z } from 'zod'
import { formatDuration } from '../../config/duration.ts'
import { keysOf, positiveDuration } from '../../config/fields.ts'
import { causeOf } from '../../core/errors.ts'
import { type Actor, may } from '../../core/people/rights.ts'
import { GATES } from '../../core/vocabulary.ts'
import { isKeyword, saysTheSame, wordsOf } from './words.ts'

const expectedText = ({ input }: { input?: unknown }): string =>
  typeof input === 'object'
    ? 'expected text; put it in quotes if it starts with "[" or "{", or holds ": "'
    : 'expected text'

const text = z.string({ error: expectedText }).trim().min(1, 'expected text')
const duration = positiveDuration.transform(formatDuration)
const flag = z.stringbool({ error: 'expected true or false' }).default(false)
const EXPECTED_EXIT_CODE = 'expected a number from 0 to 255'

const name = text
  .refine((each) => wordsOf(each).length > 0, 'expected a word to type')
  .refine((each) => !isKeyword(each), 'this word has a meaning of its own in a request; choose another')

const pattern = text.transform((source, context) => {
  try {
    return new RegExp(source, 'm')
  } catch (error) {
    context.addIssue({ code: 'custom', message: causeOf(error) })
    return z.NEVER
  }
})

const common = {
  name,
  description: text.optional(),
  aliases: z.array(name).default([]),
  stopOnFailure: flag,
  participants: flag,
}

const commandCheck = keysOf({
  ...common,
  command: text,
  expect: keysOf({
    exitCode: z
      .string()
      .regex(/^\d+$/, EXPECTED_EXIT_CODE)
      .transform(Number)
      .refine((code) => code <= 255, EXPECTED_EXIT_CODE)
      .default(0),
    output: text.optional(),
    pattern: pattern.optional(),
  }).prefault({}),
  gate: z.enum(GATES).optional(),
  estimate: duration.optional(),
  timeout: duration.optional(),
})

const questionCheck = keysOf({
  ...common,
  question: text,
  options: z
    .array(text)
    .refine(({ length }) => length !== 1 && length <= 4, 'expected two to four options, or none')
    .default([]),
  context: text.optional(),
  deadline: duration.optional(),
  expect: keysOf({ answer: text.optional() }).prefault({}),
}).refine(
  ({ options, expect: { answer } }) =>
    !answer || options.length === 0 || options.some((each) => saysTheSame(each, answer)),
  {
    path: ['expect', 'answer'],
    error: 'expected one of the options',
  },
)

export type CommandCheck = z.output<typeof commandCheck>
export type QuestionCheck = z.output<typeof questionCheck>
export type Check = CommandCheck | QuestionCheck

export const isQuestion = (check: Check): check is QuestionCheck => 'question' in check

/** The checks that this person may have run. */
export const checksFor = (person: Actor, checks: readonly Check[]): Check[] =>
  checks.filter(({ participants }) => participants || may(person, 'use_any_tool'))

/** A union would report the faults of both kinds, so the kind is picked first. */
const check = z.unknown().transform((value, context): Check => {
  const parsed = ('question' in Object(value) ? questionCheck : commandCheck).safeParse(value)
  for (const issue of parsed.error?.issues ?? []) context.addIssue({ ...issue })
  return parsed.data ?? z.NEVER
})

/** A request finds a check by its name, and an answer by its question. */
function refuseTwins(checks: Check[], context: z.RefinementCtx): void {
  const owners = new Map<string, Check>()
  for (const [index, each] of checks.entries()) {
    const keys = [each.name, ...each.aliases].map((word) => `the name "${wordsOf(word).join(' ')}"`)
    for (const key of isQuestion(each) ? [...keys, `the question "${each.question}"`] : keys) {
      if ((owners.get(key) ?? each) !== each)
        context.addIssue({ code: 'custom', path: [index], message: `an earlier check has ${key}` })
      owners.set(key, each)
    }
  }
}

/** Every scalar arrives as text, so that `output: 1.10` and `command: true` mean what they say. */
export const runbookSchema = keysOf({
  name: text.optional(),
  tips: z.array(text).default([]),
  checks: z
    .array(check, { error: 'expected a list of checks, each starting with "- name:"' })
    .min(1, 'expected at least one check')
    .superRefine(refuseTwins),
})

export type Runbook = z.output<typeof runbookSchema>
